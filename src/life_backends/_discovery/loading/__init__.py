"""Loads the definitions in a submission's scripts and notebooks without starting their games."""
