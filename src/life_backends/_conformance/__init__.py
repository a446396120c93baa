"""The conformance suite: one set of cases for `life verify`, `verify()` and pytest."""
