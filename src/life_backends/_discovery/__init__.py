"""Finds the step in Python code that does not state how it is called."""
