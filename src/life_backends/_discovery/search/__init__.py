"""Finds which function is the step, and how it is called."""
