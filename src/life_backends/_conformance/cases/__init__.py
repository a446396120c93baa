"""The cases that every backend is checked on."""
