"""How much time one submission may take, so that a slow one does not hold up a class."""

import statistics
import time

from .case import Case

LARGE_CASE_SECONDS = 1.5
LEAST_LARGE_UPDATES = 20_000


class Allowance:
    """Leaves out the largest cases for the slowest code, and all of them when the time is up."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self._deadline = seconds, time.monotonic() + seconds
        self._seconds_an_update: list[float] = []
        self.is_spent = False

    def affords(self, case: Case, has_one_size: bool) -> bool:
        self.is_spent = time.monotonic() > self._deadline
        is_optional = case.updates >= LEAST_LARGE_UPDATES and not has_one_size
        expected = case.updates * statistics.median_low(self._seconds_an_update or [0])
        is_too_long = expected > LARGE_CASE_SECONDS
        return not self.is_spent and not (is_optional and is_too_long)

    def note(self, case: Case, seconds: float) -> None:
        """Small cases are mostly overhead, so they do not count."""
        if case.updates >= LEAST_LARGE_UPDATES // 10:
            self._seconds_an_update.append(seconds / case.updates)
