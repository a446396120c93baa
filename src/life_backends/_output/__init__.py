"""What a run shows and writes: pictures, saved grids, checkpoints and population series."""
