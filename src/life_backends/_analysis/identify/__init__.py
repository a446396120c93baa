"""Finds out whether a pattern is periodic, dies, settles or grows."""
