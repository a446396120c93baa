"""A worker that is a whole MPI job: mpiexec starts this on every rank."""

import sys

from ..._system.worker import serve
from .launcher import Mismatched, join_job

try:
    join_job()
except Mismatched as error:
    sys.exit(str(error))
serve()
