"""The entry point of a worker process that is a whole MPI job. mpiexec runs it on every rank."""

import sys

from ..._system.worker import serve
from .environment import LauncherMismatch
from .launcher import join_job

try:
    join_job()
except LauncherMismatch as error:
    sys.exit(str(error))
serve()
