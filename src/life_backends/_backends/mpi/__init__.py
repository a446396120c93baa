"""Life across the ranks of an MPI job, each of which steps one slab of rows."""
