"""A worker that is a whole MPI job: mpiexec starts this on every rank."""

import sys

from ..._system.worker import serve
from .launcher import join_job

join_job()
serve(sys.argv[1])
