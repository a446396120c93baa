"""The `mpi` backend: each rank of an MPI job steps one slab (a horizontal band) of the grid."""
