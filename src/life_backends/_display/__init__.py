"""Grids as people see them: in a terminal, and as images."""
