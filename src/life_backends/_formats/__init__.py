"""Pattern files: one module for each format, which reading.py and writing.py list."""
