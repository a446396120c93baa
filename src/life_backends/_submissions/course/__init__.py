"""From what a course set, and what its students handed in, to submissions."""
