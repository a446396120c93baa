# cython: language_level=3, cdivision=True, boundscheck=False, wraparound=False
# cython: freethreading_compatible=True
"""The Python classes of HashLife. The included .pxi files hold the implementation."""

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
    MIN_ROOT_LEVEL = LEAF_LEVEL + 2
    MAX_ROOT_LEVEL = 280


cdef class Universe:
    """The memoized squares of one rule, stored in at most `limit` bytes.

    All the patterns of a universe share its squares, so only one thread may use them at a time.
    """

    cdef Store store
    cdef size_t limit
    cdef object patterns, error

    def __init__(self, table, size_t limit):
        self.limit, self.patterns = limit, weakref.WeakSet()
        self.store.rule, self.store.kernel = compiled_rule(table), best_kernel()
        self.store.universe, self.store.until_safepoint = <void *>self, SAFEPOINT_INTERVAL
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
        """Create a pattern from arrays in the format that `Pattern.export` returns."""
        self.begin_operation(sum(map(len, branches)), len(leaves))
        root = import_levels(&self.store, leaves, branches)
        return self.pattern(root, LEAF_LEVEL + len(branches))

    cdef begin_operation(self, size_t nodes=0, size_t leaves=0):
        """Reserve records for an operation, and clear any stack that an aborted operation left."""
        self.store.depth = 0
        reserve(&self.store, self.limit, self.patterns, SPARE_NODES + nodes, SPARE_LEAVES + leaves)

    cdef bint handle_safepoint(self) noexcept:
        """Run signal handlers and reserve memory. Return False if either raised an exception.

        The exception is stored, and raised once the recursion has unwound.
        """
        try:
            PyErr_CheckSignals()
            reserve(&self.store, self.limit, self.patterns, SPARE_NODES, SPARE_LEAVES)
        except BaseException as error:
            self.error = error
        return self.error is None

    cdef raise_pending_error(self):
        error, self.error = self.error, None
        if error is not None:
            raise error

    cdef Pattern pattern(self, Id id, int level):
        """Wrap an operation's result as a Pattern, or return None if a wall aborted the operation.

        Raise the stored exception instead, if there is one.
        """
        self.raise_pending_error()
        if id == UNKNOWN:
            return None
        cdef Pattern pattern = Pattern.__new__(Pattern)
        pattern.universe, pattern.id, pattern.level = self, id, level
        self.patterns.add(pattern)
        return pattern


cdef class Pattern:
    """An immutable quadtree node centred on the origin, and a root for garbage collection."""

    cdef readonly Universe universe
    cdef readonly Id id
    cdef readonly int level
    cdef object __weakref__

    def later(self, uint64_t generations, bint has_walls, bint stop_at_walls=False):
        """Return the pattern after `generations`.

        With `stop_at_walls`, return None if a wall would prevent a birth in that time. With
        `has_walls`, the result keeps this pattern's size, and otherwise its empty border is
        cropped.
        """
        cdef Store *store = &self.universe.store
        cdef int level = self.level + 2
        cdef Id id
        self.universe.begin_operation()
        self.set_stop_at_walls(stop_at_walls)
        # The result is the root's central half, so pad until the cells cannot spread out of it.
        id = surrounded(store, surrounded(store, self.id))
        while generations > full_time(level - 1):
            id, level = surrounded(store, id), level + 1
        if level > MAX_ROOT_LEVEL:
            raise MemoryError
        push_frame(store, 1)[0] = id
        with nogil:
            id = future(store, id, level, generations)
        if id == UNKNOWN:
            return self.universe.pattern(id, level)
        # Cropping adds nodes too, so reserve memory again, with the result held as a root.
        result = self.universe.pattern(id, level - 1)
        self.universe.begin_operation()
        level = result.level
        while level > (self.level if has_walls else MIN_ROOT_LEVEL):
            if not has_walls and surrounded(store, centre(store, id)) != id:
                break
            id, level = centre(store, id), level - 1
        return self.universe.pattern(id, level)

    def is_still(self):
        """Return whether the next generation is the same.

        The pattern must have no walls, because walls would extend into the padding around it.
        """
        cdef Store *store = &self.universe.store
        cdef int still
        self.universe.begin_operation()
        with nogil:
            still = is_still(store, surrounded(store, surrounded(store, self.id)), self.level + 2)
        self.universe.raise_pending_error()
        return bool(still)

    cdef set_stop_at_walls(self, bint wanted):
        """Choose whether a birth on a wall aborts the work.

        A memoized result that a wall has already changed would hide such a birth, so turning this
        on clears the results if there is any such result.
        """
        cdef Store *store = &self.universe.store
        cdef Id id
        if wanted and store.has_clipped_results:
            for id in range(1, store.nodes.used):
                clear_results(node_at(store, id))
            store.has_clipped_results = False
        store.stops_at_walls = wanted

    def enlarged(self, int level):
        """Return the same cells in a node of at least this level."""
        cdef Id id = self.id
        self.universe.begin_operation()
        for _ in range(self.level, level):
            id = surrounded(&self.universe.store, id)
        return self.universe.pattern(id, max(level, self.level))

    def with_wall(self, int64_t position, bint is_row):
        """Return the pattern with a wall on the row or column at `position` from the centre."""
        cdef int64_t offset = position + (<int64_t>1 << (self.level - 1))
        self.universe.begin_operation()
        id = with_wall(&self.universe.store, self.id, self.level, offset, is_row)
        return self.universe.pattern(id, self.level)

    def population(self):
        return count_live(&self.universe.store, self.id, {})

    def export(self):
        """Return the tree as arrays: the rows of each leaf, and the nodes of each level above."""
        return export_levels(&self.universe.store, self.id, self.level)
