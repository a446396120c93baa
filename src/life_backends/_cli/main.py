"""The entry point of the `life` command. It handles Ctrl-C before it imports anything slow."""

import gc
import sys
from typing import NoReturn

from .._system import interrupts

# Imports create many objects but no garbage. At the default threshold, the garbage collector would
# take a tenth of a short run.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> NoReturn:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        interrupts.interrupt_on_all()
        from .dispatch import run_command

        status = run_command(sys.argv[1:])
    except (Exception, KeyboardInterrupt):  # an import that is interrupted can raise anything
        if not interrupts.was_received():
            raise
        status = interrupts.exit_status()
    gc.freeze()  # skip the final garbage collection
    sys.exit(status)
