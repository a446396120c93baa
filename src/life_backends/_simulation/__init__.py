"""Running a simulation: its initial cells, how they advance, and when the run ends."""
