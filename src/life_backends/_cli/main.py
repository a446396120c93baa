"""Where the program starts. It imports little, so that it is soon ready for Ctrl-C."""

import gc
import sys
from typing import NoReturn

from .._system import interrupts

# Imports make many objects and no garbage, so looking for it would take a tenth of a short run.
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
    gc.freeze()  # or Python would look through them all once more
    sys.exit(status)
