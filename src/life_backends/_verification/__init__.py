"""Checks a user's Python code or a named backend, by joining discovery to the conformance suite."""
