"""Shrinks a failing test case, works out the mistake behind it, and explains it to a student."""
