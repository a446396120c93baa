"""Errors, messages, and access to the operating system: files, signals and child processes."""
