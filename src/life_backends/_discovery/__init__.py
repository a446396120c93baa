"""Proposes contracts for Python code that does not state how its step is called.

The step is the code that computes the next generation. `loading` runs a submission's files far
enough to get their definitions, and `search` calls each function on a small grid to find contracts
that fit. A function that the user passes as an object, or names with `-b`, gets the same search.
"""
