"""Readers for grids that people type or print from their own programs, with no standard header.

reader.py is the entry point. lines.py separates the cells from the text around them, and then
picture.py, table.py, coordinates.py or lists.py reads the cells. A file that could be read in two
ways is rejected, with a message that says how to make it unambiguous.
"""
