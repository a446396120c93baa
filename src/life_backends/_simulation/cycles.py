"""Detect that a simulation has repeated an earlier generation, without keeping those generations.

The detector keeps the fingerprints (hashes) of a sample of the generations. Equal fingerprints are
only a hint, and the cells themselves must then confirm the cycle.

Suppose that no two samples are more than n generations apart. If the cells have repeated, then one
of their next n generations equals a sampled generation. Looking that far ahead therefore gives an
exact answer, and the gap between samples can grow with the square root of the run's length.

`CycleDetector` makes these tests. `CycleSearch` decides when a run samples and when it looks ahead.
"""

from collections.abc import Hashable, Mapping
from math import isqrt

from .._backends.spec import choose_backend
from .._core.backend import Backend
from .._core.game import Game
from .._core.grid import Box, PackedGrid
from .._core.snapshot import RunHistory
from .state import State, Stepper

# The gaps between samples above which `_escapes` and `_search_by_leaps` are worth trying. It is
# quicker to step through a smaller gap.
MIN_GAP_FOR_ESCAPE, MIN_GAP_FOR_LEAPS = 32, 64
MAX_GAPS_TO_ESCAPE = 64  # a spaceship of speed c/60 gets clear in this many gaps

# A long cycle may keep missing the samples, so a search also looks ahead now and then.
FIRST_LOOK_AHEAD = 1 << 14
# On the plane, a run may be so long that even the square root of its length is too many samples.
# Such a run takes a fixed number of samples each time its length doubles.
MIN_SPARSE_SPAN, SPARSE_SAMPLES_PER_DOUBLING, FIRST_SPARSE_LOOK_AHEAD = 1 << 12, 8, 64
MIN_SPARSE_STRIDE = 128  # a hash on the plane can cost as much as this many generations
# A checkpoint's samples are taken again if their gaps are this many times wider than a run needs.
MAX_SPARSENESS = 8

# The lengths of run that use a `SampleBand`. In a shorter run, looking ahead takes only a step or
# two. In a longer run, the band's rows have usually settled, and so cannot rule out a cycle.
SPANS_WITH_BAND = range(64, 1001)
STRIDE_FACTOR_WITH_BAND = 3
BAND_ROWS = 32
MAX_BAND_WIDTH = 1 << 18  # the band is stepped in this process, even if the grid is on a cluster
MIN_BAND_SAVING = 4  # the grid's height, divided by the number of rows stepped for the band


class FingerprintLog(dict[Hashable, tuple[int, ...]]):
    """The generations at which each fingerprint (hash of a grid) was seen, latest first."""

    def record(self, generation: int, fingerprint: Hashable) -> tuple[int, ...]:
        """Add a generation, and return the earlier generations with the same fingerprint."""
        earlier = self.get(fingerprint, ())
        self[fingerprint] = (generation, *earlier) if earlier else (generation,)
        return earlier


class CycleDetector:
    """Keeps hashes of some generations of one run, and tests whether the run has repeated."""

    def __init__(
        self, stepper: Stepper, samples: Mapping[int, int] = {}, visited: Box | None = None
    ) -> None:
        self.samples: dict[int, int] = {}
        """The hash of the cells at each sampled generation, in order of generation."""
        self.visited = visited
        """On the plane, a box around the live cells of every sampled generation."""
        self.widest_gap = 0
        """The largest number of generations between two consecutive samples."""
        self._stepper, self._log = stepper, FingerprintLog()
        for generation, fingerprint in samples.items():
            self._add(generation, fingerprint)

    def sample(self, state: State) -> None:
        """Remember a hash of the cells in `state`, so that a later repeat of them can be detected.

        Calls must come in order of generation.
        """
        if state.generation not in self.samples:
            self._add(state.generation, state.colony.fingerprint())
            if box := state.box_on_plane():
                self.visited = box.union(self.visited)

    def period(self, state: State) -> int | None:
        """Remember a hash of the cells, and return their period if they repeat a remembered hash.

        A match is confirmed on the cells themselves. Return None if there is no confirmed match.
        """
        self.sample(state)
        return self._confirmed_period(state, state.generation, self.samples[state.generation])

    def look_ahead(self, state: State) -> int | None:
        """Return the period if the cells repeat any earlier generation of the run, or else None.

        Only some generations have a saved hash, and `period`, which must be called first, compares
        the cells with just those. This method finds the other repeats, by advancing a copy of the
        cells to see whether the copy reaches a saved hash.
        """
        gap, length = self.widest_gap, state.generation - next(iter(self.samples))
        if gap < 2 or (gap > MIN_GAP_FOR_ESCAPE and self._escapes(state)):
            return None
        if gap > max(MIN_GAP_FOR_LEAPS, 3 * isqrt(length)):
            return self._search_by_leaps(state, length)
        probe = state.copy()
        for generation in range(state.generation + 1, state.generation + gap):
            self._stepper.advance_to(probe, generation)
            if period := self._confirmed_period(state, generation, probe.colony.fingerprint()):
                return period
        return None

    def _add(self, generation: int, fingerprint: int) -> None:
        last = next(reversed(self.samples), generation)
        self.widest_gap = max(self.widest_gap, generation - last)
        self.samples[generation] = fingerprint
        self._log.record(generation, fingerprint)

    def _confirmed_period(self, state: State, generation: int, fingerprint: int) -> int | None:
        """Return the period of `state`, if a match with a saved hash reveals one, or else None.

        `fingerprint` is the hash of the cells at `generation`, which may be later than `state`. If
        an earlier generation had the same hash, the distance between the two suggests a period,
        which is then tested by advancing a copy of `state`.
        """
        for earlier in self._log.get(fingerprint, ()):
            if earlier < generation and (period := self._min_period(state, generation - earlier)):
                return period
        return None

    def _escapes(self, state: State) -> bool:
        """Return whether a pattern on the plane soon leaves the area that it has covered so far.

        True rules out a cycle, and is usual for a pattern that has emitted a spaceship. False
        proves nothing, and is always the result on a finite grid.
        """
        if not self.visited:
            return False
        reach = self.visited.grown(self.widest_gap)  # the top speed is one cell per generation
        probe, gaps = state.copy(), 1
        while gaps <= MAX_GAPS_TO_ESCAPE:
            self._stepper.advance_to(probe, state.generation + gaps * self.widest_gap)
            if not reach.contains(probe.box_on_plane()):
                return True
            gaps *= 2
        return False

    def _search_by_leaps(self, state: State, max_period: int) -> int | None:
        """Return the period of `state`, or None if no period up to about `max_period` exists.

        This is the baby-step giant-step method, with n near the square root of `max_period`. Hash
        the next n generations, and then only every nth. In a cycle, one of the later hashes equals
        one of the first n.
        """
        steps, probe = isqrt(max_period) + 1, state.copy()
        log = FingerprintLog()
        while (ahead := probe.generation - state.generation) <= max_period + steps:
            fingerprint = probe.colony.fingerprint()
            for earlier in log.get(fingerprint, ()):
                if period := self._min_period(state, ahead - earlier):
                    return period
            if ahead < steps:
                log.record(ahead, fingerprint)
            self._stepper.advance_to(probe, probe.generation + (1 if ahead < steps else steps))
        return None

    def _min_period(self, state: State, multiple: int) -> int | None:
        """Return the shortest period of `state`, given a suspected `multiple` of that period.

        Return None if the cells do not repeat after `multiple` generations.
        """
        if not self._stepper.repeats(state, multiple):
            return None
        period = multiple
        for prime in _prime_factors(multiple):
            if self._stepper.repeats(state, period // prime):
                period //= prime
        return period


class CycleSearch:
    """Detects that a run has entered a cycle, by hashing the cells at only some generations.

    This class chooses those generations so that the run is barely slowed, and a `CycleDetector`
    compares the hashes. The search begins at `state`. `span` is roughly the number of generations
    between two calls of `period` that must not miss a cycle (`exact=True`).
    """

    next_sample: int
    """The generation at which the run should next call `period`."""

    def __init__(self, state: State, stepper: Stepper, span: int, use_band: bool = True) -> None:
        self.detector = CycleDetector(stepper)
        self._first_generation, self._batch = state.generation, state.capabilities.batch
        self._is_sparse = state.colony.boundary == "plane" and span > MIN_SPARSE_SPAN
        self._next_look_ahead = FIRST_SPARSE_LOOK_AHEAD if self._is_sparse else FIRST_LOOK_AHEAD
        self._visited_at_last_look: Box | None = None
        # One step of looking ahead costs about four samples, and this stride minimizes the total.
        self._max_stride = isqrt(span // 4) or 1
        self._band = None
        if use_band and span in SPANS_WITH_BAND:
            stride = STRIDE_FACTOR_WITH_BAND * self._max_stride
            if band := SampleBand.of(state, stride + self._batch):
                self._band, self._max_stride = band, stride
        if 2 * self._max_stride >= self._batch:
            self._max_stride = self._round_to_batch(self._max_stride)
        self._sample(state)

    @classmethod
    def resume(
        cls, state: State, stepper: Stepper, span: int, history: RunHistory
    ) -> "CycleSearch | None":
        """Continue the search for a cycle from `history`, the start and hashes of an earlier run.

        Return None if that run did not lead to the cells in `state`. Each backend hashes cells in
        its own way. If the saved hashes came from another backend, or are too many generations
        apart, the earlier run is replayed to compute new hashes.
        """
        replay = state.load_another(history.start)
        search = cls(replay, stepper, span, use_band=False)  # a band's samples are not saved
        saved = CycleDetector(stepper, history.fingerprints, history.visited)
        hashes_match = saved.samples.get(state.generation) == state.colony.fingerprint()
        max_gap = MAX_SPARSENESS * max(search._stride(state), search._batch)
        if hashes_match and saved.widest_gap <= max_gap:
            search.detector = saved
            search._sample(state)
            return search
        while replay.generation < state.generation:
            stepper.advance_to(replay, min(search.next_sample, state.generation))
            search._sample(replay)
        return search if replay.snapshot().digest() == state.snapshot().digest() else None

    def period(self, state: State, exact: bool) -> int | None:
        """Return the period if the run is in a cycle. Without `exact`, a cycle may be missed."""
        if not exact and state.generation < self.next_sample:
            return None
        self._sample(state)
        if period := self.detector.period(state):
            return period
        if not (self._look_ahead_is_due(state) or exact):
            return None
        if self._band and not self._band.may_repeat(state, self.detector.widest_gap - 1):
            return None
        return self.detector.look_ahead(state)

    def _sample(self, state: State) -> None:
        """Remember a hash of the cells for cycle detection, and set when to take the next hash."""
        self.detector.sample(state)
        if self._band:
            self._band.sample(state)
        self.next_sample = state.generation + self._stride(state)

    def _look_ahead_is_due(self, state: State) -> bool:
        """Return whether to run the slow test that finds a cycle which the saved hashes missed.

        The test is due at ever longer intervals, and this call schedules the next one. A test that
        is due is skipped if the pattern has spread on the plane since the last.
        """
        done = state.generation - self._first_generation
        if done < self._next_look_ahead:
            return False
        self._next_look_ahead = (2 if self._is_sparse else 4) * done
        before, self._visited_at_last_look = self._visited_at_last_look, self.detector.visited
        return before == self.detector.visited  # a pattern that is still spreading is in no cycle

    def _stride(self, state: State) -> int:
        """Return how many generations to wait before hashing the cells again to detect a cycle."""
        done = state.generation - self._first_generation
        if self._is_sparse:
            stride = 1 << (done // (2 * SPARSE_SAMPLES_PER_DOUBLING)).bit_length()
            return max(stride, MIN_SPARSE_STRIDE)
        if self._band:
            return self._max_stride
        return min(self._max_stride, self._round_to_batch(isqrt(done)))

    def _round_to_batch(self, generations: int) -> int:
        """Round `generations` down to a multiple of the backend's batch, but to at least one batch.

        The batch is the number of generations that the backend advances most efficiently at once.
        """
        return max(1, generations // self._batch) * self._batch


class SampleBand:
    """A few rows in the middle of a large grid, which can cheaply rule out a cycle.

    A grid repeats only if all its rows do. The next n generations of some rows depend only on the n
    rows on each side of them, so the band can be stepped without the rest of the grid.
    """

    def __init__(self, colony: Backend) -> None:
        self._top = (colony.height - BAND_ROWS) // 2
        self._seen: set[int] = set()

    @classmethod
    def of(cls, state: State, stride: int) -> "SampleBand | None":
        """Return a band (a few middle rows of the grid) with which to rule out cycles cheaply.

        `stride` is the number of generations between two hashes of the band. Return None if a band
        would not help: on the plane, if the grid is very wide or has too few rows, or if the middle
        rows are empty.
        """
        colony = state.colony
        if not isinstance(colony, Backend) or colony.width > MAX_BAND_WIDTH:
            return None
        if colony.height < MIN_BAND_SAVING * (BAND_ROWS + 2 * stride):
            return None
        band = cls(colony)
        return band if colony.rows(band._top, band._top + BAND_ROWS).any() else None

    def sample(self, state: State) -> None:
        """Remember a hash of the band (a few middle rows of the grid) at the current generation."""
        assert isinstance(state.colony, Backend)
        self._seen.add(_hash_band(state.colony, self._top))

    def may_repeat(self, state: State, generations: int) -> bool:
        """Return whether the grid's middle rows will match a saved hash within `generations`.

        Only those rows and their surroundings are advanced. If the result is False, the whole grid
        cannot repeat a hashed generation in that time either.
        """
        colony = state.colony
        assert isinstance(colony, Backend)
        rows = colony.rows(self._top - generations, self._top + BAND_ROWS + generations)
        part = choose_backend("auto").load(
            PackedGrid(rows, colony.width), Game(colony.rule, colony.boundary)
        )
        for _ in range(generations):
            part.advance(1)
            if _hash_band(part, generations) in self._seen:
                return True
        return False


def _hash_band(colony: Backend, top: int) -> int:
    return hash(colony.rows(top, top + BAND_ROWS).tobytes())


def _prime_factors(number: int) -> list[int]:
    factors, divisor = [], 2
    while divisor * divisor <= number:
        while number % divisor == 0:
            factors.append(divisor)
            number //= divisor
        divisor += 1
    return [*factors, number] if number > 1 else factors
