"""Rules, grids, random patterns, and the reference step that every backend is checked against."""
