"""Proposes contracts for Python code that does not state how its step is called, and checks them.

The step is the code that computes the next generation. `loading` runs a submission's files far
enough to get their definitions, `search` calls each function on a small grid to find contracts that
fit, and `check` gives each contract to the conformance suite.
"""
