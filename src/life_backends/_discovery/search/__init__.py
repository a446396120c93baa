"""Finds which functions of a submission could be its step, and how each should be called."""
