"""How much time one submission may take, so that a slow one does not hold up a class."""

import math
import time

from .case import Case

LARGE_CASE_SECONDS = 1.5
LEAST_LARGE_UPDATES = 20_000


class Allowance:
    """Leaves out the largest cases for the slowest code, and all of them when the time is up."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self._deadline = seconds, time.monotonic() + seconds
        self._seconds_an_update = math.inf
        self.is_spent = False

    def affords(self, case: Case, has_one_size: bool) -> bool:
        self.is_spent = time.monotonic() > self._deadline
        is_optional = case.updates >= LEAST_LARGE_UPDATES and not has_one_size
        is_too_long = LARGE_CASE_SECONDS < case.updates * self._seconds_an_update < math.inf
        return not self.is_spent and not (is_optional and is_too_long)

    def note(self, case: Case, seconds: float) -> None:
        """The best rate counts, since small cases are mostly overhead."""
        if case.updates >= LEAST_LARGE_UPDATES // 10:
            self._seconds_an_update = min(self._seconds_an_update, seconds / case.updates)
