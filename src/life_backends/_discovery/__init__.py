"""Finds the step in code as people write it, and how to call it, by trying."""
