"""The conformance suite, which checks that a backend computes Life correctly.

`groups` defines the test cases, `case_runner` runs one case, and `checker` runs them all and
returns a `Verdict`. If a case fails, `diagnosis` shrinks the case and names the likely mistake.
The entry points are in `verify` (in this process), `check` (in a child) and `program_check`.
"""
