"""What was found in a submission, as something that can be checked and timed like a backend."""

from dataclasses import dataclass, replace
from functools import partial

from .._backends.registry import find_traits
from .._backends.traits import Adapter, Traits, bytes_per_cell
from .._spec.game import GRID_BOUNDARIES
from .._spec.rule import CONWAY
from .candidates import Definition
from .colonies import FreeColony, GridColony
from .reading import Reading
from .script import script_of
from .submissions import Submission

BYTES_PER_CELL = 40  # a few lists of references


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

    def traits(self) -> Traits:
        reading = self.reading
        script_of(self.submission)  # now, so that loading it is not charged to a case
        on_grid = Traits(
            partial(GridColony, reading=reading),
            str(reading),
            bytes_per_cell(BYTES_PER_CELL),
            boundaries=GRID_BOUNDARIES,
            uses_stopwatch=True,
        )
        if reading.takes_the_game:
            return on_grid
        if reading.edges != "plane":
            return replace(on_grid, only_rule=CONWAY, boundaries=(reading.boundary,))
        return replace(
            on_grid,
            only_rule=CONWAY,
            boundaries=(),
            create_on_plane=partial(FreeColony, reading=reading),
            loses_position=not reading.form.is_sparse,
        )


@dataclass(frozen=True)
class FoundSubclass(_InSubmission):
    """A subclass of `Backend`, which needs no reading."""

    definition: Definition

    @property
    def path(self) -> str:
        return f"{self.submission.spelling_of(self.definition.file)}:{self.definition.name}"

    def traits(self) -> Traits:
        traits = find_traits(self.definition.find(script_of(self.submission)))
        return replace(traits, description=f"the Backend {self.definition.name}")
