"""Backends that are made from other people's functions and programs."""
