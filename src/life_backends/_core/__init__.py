"""The game itself: rules, grids, starts, and the steps that all others are checked against."""
