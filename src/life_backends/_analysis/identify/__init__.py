"""Says what a pattern is: still, oscillating, moving, dying, settling or growing."""
