"""Grids as text, printed or animated."""
