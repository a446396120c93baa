"""What was found in a submission, as something that can be checked and timed like a backend."""

from dataclasses import dataclass

from .._backends.base import Backend, configured
from .._backends.registry import Adapter
from .candidates import Definition
from .colonies import GridColony, WithoutEdges
from .reading import Reading
from .script import script_of
from .submissions import Submission


@dataclass(frozen=True)
class _InSubmission(Adapter):
    submission: Submission

    @property
    def name(self) -> str:
        return self.submission.name


@dataclass(frozen=True)
class FoundStep(_InSubmission):
    """A function or a method, called as a reading says."""

    reading: Reading

    @property
    def path(self) -> str:
        is_one_file = self.submission.path == self.reading.definition.file
        return self.submission.given if is_one_file else self.reading.spelling

    def backend(self) -> type[Backend]:
        reading = self.reading
        script_of(self.submission)  # now, so that loading it is not charged to a case
        if reading.takes_the_game:
            return configured(GridColony, reading=reading)
        if reading.edges == "plane":
            return configured(WithoutEdges, reading=reading)
        return configured(GridColony, reading=reading, boundaries=(reading.boundary,))


@dataclass(frozen=True)
class FoundSubclass(_InSubmission):
    """A subclass of `Backend`, which needs no reading."""

    definition: Definition

    @property
    def path(self) -> str:
        return f"{self.submission.spelling_of(self.definition.file)}:{self.definition.name}"

    def backend(self) -> type[Backend]:
        theirs: type[Backend] = self.definition.find(script_of(self.submission))
        theirs.describe()  # which raises if it cannot run here
        description = f"the Backend {self.definition.name}"
        return configured(theirs, describe=classmethod(lambda cls: description))
