# cython: language_level=3, cdivision=True, boundscheck=False, wraparound=False
# cython: freethreading_compatible=True
"""HashLife, as Python sees it. The files that are included below each do one part of the work."""

import weakref

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset

from life_backends._backends.cython._engine cimport (
    LEAF_SIDE, Kernel, Leaf, Rule, best_kernel, compiled_rule
)


cdef extern from "system.h" nogil:
    void prefetch(const void *)
    int popcount(uint32_t)
    void prefer_huge_pages(void *, size_t)


ctypedef uint32_t Id

include "table.pxi"
include "nodes.pxi"
include "memory.pxi"
include "future.pxi"
include "walls.pxi"
include "transfer.pxi"

cdef enum:
    LOWEST_ROOT = LEAF_LEVEL + 2
    HIGHEST_ROOT = 280


cdef class Universe:
    """The squares that are known under one rule, in at most `limit` bytes.

    Its patterns share them, so together they are for one thread at a time.
    """

    cdef Store store
    cdef size_t limit
    cdef object patterns, error

    def __init__(self, table, size_t limit):
        self.limit, self.patterns = limit, weakref.WeakSet()
        self.store.rule, self.store.kernel = compiled_rule(table), best_kernel()
        self.store.universe, self.store.until_pause = <void *>self, WORK_BETWEEN_PAUSES
        self.store.nodes.record_bytes, self.store.nodes.key_words = sizeof(Node), NODE_KEY_WORDS
        self.store.leaves.record_bytes, self.store.leaves.key_words = sizeof(Leaf), LEAF_KEY_WORDS
        resize(&self.store.nodes, 2 * SPARE_NODES)
        resize(&self.store.leaves, SPARE_NODES // 4)

    def __dealloc__(self):
        free(self.store.nodes.records)
        free(self.store.nodes.slots)
        free(self.store.leaves.records)
        free(self.store.leaves.slots)

    def load(self, leaves, branches):
        """A pattern from arrays, as `Pattern.export` gives them."""
        self.begin(sum(map(len, branches)), len(leaves))
        return self.pattern(import_levels(&self.store, leaves, branches), LEAF_LEVEL + len(branches))

    cdef begin(self, size_t nodes=0, size_t leaves=0):
        """Starts each piece of work. An earlier one that was given up has left the stack as it was."""
        self.store.depth = 0
        make_room(&self.store, self.limit, self.patterns, SPARE_NODES + nodes, SPARE_LEAVES + leaves)

    cdef bint pause(self) noexcept:
        """Lets Ctrl-C in, and makes room. An error is kept until the work has been given up."""
        try:
            PyErr_CheckSignals()
            make_room(&self.store, self.limit, self.patterns, SPARE_NODES, SPARE_LEAVES)
        except BaseException as error:
            self.error = error
        return self.error is None

    cdef raise_kept_error(self):
        error, self.error = self.error, None
        if error is not None:
            raise error

    cdef Pattern pattern(self, Id id, int level):
        """None if the work was given up at a wall."""
        self.raise_kept_error()
        if id == UNKNOWN:
            return None
        cdef Pattern pattern = Pattern.__new__(Pattern)
        pattern.universe, pattern.id, pattern.level = self, id, level
        self.patterns.add(pattern)
        return pattern


cdef class Pattern:
    """A node that is centred on the origin. It never changes, and is kept for as long as it exists."""

    cdef readonly Universe universe
    cdef readonly Id id
    cdef readonly int level
    cdef object __weakref__

    def later(self, uint64_t generations, bint has_walls, bint stop_at_walls=False):
        """With `stop_at_walls`, None if one would keep a cell from birth in that time."""
        cdef Store *store = &self.universe.store
        cdef int level = self.level + 2
        cdef Id id
        self.universe.begin()
        self._stop_at_walls(stop_at_walls)
        # The result is the root's central half, and in this time the cells cannot spread beyond it.
        id = surrounded(store, surrounded(store, self.id))
        while generations > full_time(level - 1):
            id, level = surrounded(store, id), level + 1
        if level > HIGHEST_ROOT:
            raise MemoryError
        push_frame(store, 1)[0] = id
        with nogil:
            id = future(store, id, level, generations)
        if id == UNKNOWN:
            return self.universe.pattern(id, level)
        # Cropping adds nodes too, so make room again, with the result kept.
        result = self.universe.pattern(id, level - 1)
        self.universe.begin()
        level = result.level
        while level > (self.level if has_walls else LOWEST_ROOT):
            if not has_walls and surrounded(store, centre(store, id)) != id:
                break
            id, level = centre(store, id), level - 1
        return self.universe.pattern(id, level)

    def is_still(self):
        """Only for a pattern with no walls, since those would spread into the space round it."""
        cdef Store *store = &self.universe.store
        cdef int still
        self.universe.begin()
        with nogil:
            still = is_still(store, surrounded(store, surrounded(store, self.id)), self.level + 2)
        self.universe.raise_kept_error()
        return bool(still)

    cdef _stop_at_walls(self, bint wanted):
        """A result that a wall has changed would hide the wall, so those must be forgotten."""
        cdef Store *store = &self.universe.store
        cdef Id id
        if wanted and store.knows_clipped_results:
            for id in range(1, store.nodes.used):
                forget_results(node_at(store, id))
            store.knows_clipped_results = False
        store.stops_at_walls = wanted

    def enlarged(self, int level):
        """The same cells, in a node of at least this level."""
        cdef Id id = self.id
        self.universe.begin()
        for _ in range(self.level, level):
            id = surrounded(&self.universe.store, id)
        return self.universe.pattern(id, max(level, self.level))

    def with_wall(self, int64_t position, bint is_row):
        """`position` is counted from the centre."""
        cdef int64_t offset = position + (<int64_t>1 << (self.level - 1))
        self.universe.begin()
        id = with_wall(&self.universe.store, self.id, self.level, offset, is_row)
        return self.universe.pattern(id, self.level)

    def population(self):
        return count_live(&self.universe.store, self.id, {})

    def export(self):
        return export_levels(&self.universe.store, self.id, self.level)
