"""Makes a failure small, works out the mistake behind it, and explains it."""
