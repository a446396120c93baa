"""The results files that a report is made from, and the parts that it is made of."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from .._benchmark.reports.figures import Ratio
from .._benchmark.results import Result, Results
from .._system.caching import cached_property
from .._system.errors import LifeError, short_repr

METHOD = (
    "Each backend ran in its own process, passed the conformance suite, and then played the same "
    "generations of the same start, loaded afresh for every round. Backends took turns. "
    "pytest-benchmark timed the stepping alone, less a call for no generations, and every timed "
    "result was checked against an independent one. Figures are medians; ± is the spread between "
    "rounds, and a difference within it is a tie. A rate counts every cell of the grid, including "
    "those that a backend was able to skip."
)
MANY = 12  # with more subjects than this, a report is laid out for a class


class Table(NamedTuple):
    """Rows of text. `numeric` lists the columns that are aligned to the right."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    numeric: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    """What to know about these rows, a paragraph each."""


@dataclass(frozen=True)
class Section:
    """One machine's results."""

    label: str
    results: Results
    baseline: str

    @cached_property
    def short_names(self) -> dict[str, str]:
        return short_names([info.name for info in self.results.backends])

    @property
    def circumstances(self) -> str:
        return f"{self.results.date}; {self.results.software}."

    def speed_up(self, result: Result) -> Ratio | None:
        baseline = self.results.find(self.baseline, result.workload)
        if not (result.timing and baseline and baseline.timing):
            return None
        return Ratio.of(result.timing, baseline.timing)


class Contents:
    """One or more results files, each with its baseline."""

    def __init__(self, files: list[Results], baseline: str | None = None) -> None:
        names = list(dict.fromkeys(info.name for file in files for info in file.backends))
        if baseline is not None and baseline not in names:
            raise LifeError(
                f"there is no backend {short_repr(baseline)}; choose {', '.join(names)}"
            )
        self.backends = names
        self.sections = [
            Section(
                f"[{number}] {file.machine}" if len(files) > 1 else file.machine,
                file,
                baseline or _usual_baseline(file),
            )
            for number, file in enumerate(files, 1)
        ]

    def method(self) -> str:
        return " ".join(
            dict.fromkeys(section.results.method or METHOD for section in self.sections)
        )


def _usual_baseline(results: Results) -> str:
    """NumPy, or else the slowest of the backends that have the most figures."""
    slowest_first = sorted(results.timed, key=lambda result: -result.seconds)
    counts = Counter(result.backend for result in slowest_first)
    return "numpy" if "numpy" in counts else max(counts, key=counts.__getitem__, default="none")


def short_names(names: Collection[str]) -> dict[str, str]:
    """Each loses its folders, unless it would then look like another. Nothing else is cut."""
    short = {name: re.sub(r"[^\s:]*[/\\](?=\S)", "", name) for name in names}
    counts = Counter(short.values())
    return {name: form if counts[form] == 1 else name for name, form in short.items()}
