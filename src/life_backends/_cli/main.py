"""Where the program starts. It imports little, so that it is soon ready for Ctrl-C."""

import sys
from typing import NoReturn

from .._system import interrupts


def main() -> NoReturn:
    try:
        interrupts.interrupt_on_all()
        from .dispatch import run_command

        status = run_command(sys.argv[1:])
    except (Exception, KeyboardInterrupt):  # an import that is interrupted can raise anything
        if not interrupts.was_received():
            raise
        status = interrupts.exit_status()
    sys.exit(status)
