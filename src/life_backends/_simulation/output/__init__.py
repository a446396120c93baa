"""What a run displays and writes: terminal frames, pictures, population series and checkpoints."""
