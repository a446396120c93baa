"""Whether a subject that was checked gets a figure on a workload, and on which edges."""

from .._conformance.verdict import Verdict
from .._spec.game import BOUNDARIES, Boundary, Game
from .._system.errors import BackendFault, Hung, WrongOutput
from .measurements import ResultStatus
from .workloads import Workload

FEWEST_ROUNDS = 3


class Unranked(Exception):
    """Why a subject gets no figure on a workload. If it is too slow, `seconds` is how slow."""

    def __init__(self, status: ResultStatus, reason: str, seconds: float | None = None) -> None:
        self.status, self.reason, self.seconds = status, reason, seconds


def boundary_for(check: Verdict, workload: Workload) -> Boundary:
    """Raises Unranked. Code that has no dead edges plays such a workload on its own."""
    _require_passed(check)
    rule, wanted = workload.game
    played = [boundary for boundary in BOUNDARIES if check.coverage.includes(Game(rule, boundary))]
    if check.only_size not in (None, workload.size) and played != ["plane"]:
        raise Unranked("unsupported", f"It plays only {check.only_size}.")
    if wanted == "plane" and check.summary.is_program:
        raise Unranked("unsupported", "It would be launched anew whenever its grid had to grow.")
    if wanted in played or (wanted == "plane" and "dead" in played and check.takes_usual_sizes):
        return wanted
    if wanted == "dead" and played:
        return played[0]
    raise Unranked("unsupported", "It was not checked on this rule and boundary.")


def _require_passed(check: Verdict) -> None:
    if check.status == "unavailable":
        raise Unranked("unavailable", check.reason)
    if check.status == "incomplete":
        raise Unranked("unsupported", check.reason)
    if not check.passed:
        raise Unranked(status_of(check.fault) if check.fault else "wrong", check.reason)


def require_quick_enough(round_seconds: float | None, budget: float) -> None:
    allowed = budget / FEWEST_ROUNDS
    if round_seconds and round_seconds > allowed:
        needed = f"{round_seconds:.2g}" if round_seconds < 10 else f"{round_seconds:,.0f}"
        reason = f"A round would take about {needed} s or more, and {allowed:.3g} s is allowed."
        raise Unranked("too-slow", reason, round_seconds)


def status_of(fault: BackendFault) -> ResultStatus:
    if isinstance(fault, Hung):
        return "timeout"
    return "wrong" if isinstance(fault, WrongOutput) else "crashed"
