"""A worker that is a whole MPI job: mpiexec starts this on every rank."""

import sys
from contextlib import suppress

from ..._system.errors import Unavailable
from ..._system.worker import serve
from .job import join

with suppress(Unavailable):  # the first request will meet it again, and report it
    join()
serve(sys.argv[1])
