# cython: language_level=3, freethreading_compatible=True
"""The Cython bridge to the C engine in kernel/.

Every call that can take long releases the GIL. The interface is documented in _engine.pyi.
"""

from libc.stdint cimport int64_t, uint8_t, uint64_t


cdef extern from "engine.h" nogil:
    ctypedef struct CEngine "Engine":
        pass
    ctypedef struct Bounds:
        int64_t left, top, right, bottom
    ctypedef struct Shape:
        int64_t width, height
        bint torus
    ctypedef struct Repeat:
        int64_t advanced, seen_at
    ctypedef enum Until:
        UNTIL_LIMIT, UNTIL_STILL, UNTIL_REPEAT
    ctypedef struct GridResult:
        pass
    ctypedef struct ArrayJob:
        Shape shape
        const Rule *rule
        const uint8_t *cells
        uint8_t *result
        int64_t generations
    ctypedef struct Stack:
        int64_t count
        Until until
        GridResult *ends
    enum: HALO_DEPTH, MAX_HISTORY, NO_MEMORY
    const Kernel **KERNELS

    bint kernel_runs_here(const Kernel *)
    Rule compile_rule(const uint8_t *)
    size_t engine_bytes(int64_t, int64_t)
    CEngine *engine_new(int64_t, int64_t, bint, const Rule *, const Kernel *)
    CEngine *engine_copy(const CEngine *)
    void engine_free(CEngine *)
    void engine_write(CEngine *, int64_t, int64_t, const uint8_t *)
    void engine_read(const CEngine *, int64_t, int64_t, uint8_t *)
    int64_t engine_population(const CEngine *)
    Bounds engine_bounds(const CEngine *)
    bint engine_equals(const CEngine *, const CEngine *)
    uint64_t engine_fingerprint(const CEngine *)
    int64_t engine_advance(CEngine *, int64_t, int, bint)
    int engine_is_still(CEngine *)
    Repeat engine_advance_to_repeat(CEngine *, int64_t)
    bint fits_in_bands(const Shape *)
    int engine_advance_array(const Kernel *, const ArrayJob *, uint8_t *, int64_t *)
    int engine_advance_stack(const Kernel *, const ArrayJob *, const Stack *)
    bint engine_step_bytes(const Kernel *, const Shape *, const Rule *, const uint8_t *, uint8_t *,
                           int64_t)


GENERATIONS_PER_PASS, MAX_CYCLE_SEARCH = HALO_DEPTH, MAX_HISTORY


def kernels():
    """Map each kernel's name, fastest first, to whether this processor can run the kernel."""
    cdef int count = 0
    while KERNELS[count]:
        count += 1
    return {KERNELS[i].name.decode(): kernel_runs_here(KERNELS[i]) for i in range(count)}


cdef list KERNEL_NAMES = list(kernels())


cdef const Kernel *best_kernel() noexcept:
    """Return the fastest kernel that this processor can run."""
    cdef int index = 0
    while not kernel_runs_here(KERNELS[index]):
        index += 1
    return KERNELS[index]


cdef Rule compiled_rule(table) except *:
    """Compile a rule from its next state for each of the 512 neighbourhoods."""
    cdef uint8_t next_states[512]
    next_states = table
    return compile_rule(next_states)


cdef int64_t checked(int64_t result) except -1:
    """Return the result of a C call, or raise MemoryError if the result is NO_MEMORY."""
    if result == NO_MEMORY:
        raise MemoryError
    return result


def bytes_needed(int64_t width, int64_t height):
    return engine_bytes(width, height)


cdef class ArrayStepper:
    """Steps arrays of one byte per cell under one rule and boundary, without an Engine."""

    cdef const Kernel *kernel
    cdef Rule rule
    cdef bint torus

    def __init__(self, bint torus, table, str kernel):
        cdef int index = KERNEL_NAMES.index(kernel)
        self.kernel, self.rule, self.torus = KERNELS[index], compiled_rule(table), torus

    def is_small(self, int64_t width, int64_t height):
        cdef Shape shape
        shape.width, shape.height, shape.torus = width, height, self.torus
        return fits_in_bands(&shape)

    cdef ArrayJob make_job(self, const uint8_t[:, ::1] cells, uint8_t[:, ::1] result,
                           int64_t generations) except *:
        """Check the shapes of the input and output arrays, and describe them for the kernel."""
        cdef ArrayJob job
        job.shape.height, job.shape.width = cells.shape[0], cells.shape[1]
        job.shape.torus = self.torus
        if result.shape[0] != cells.shape[0] or result.shape[1] != cells.shape[1]:
            raise ValueError("the arrays differ in shape")
        if not fits_in_bands(&job.shape):
            raise ValueError("the small-grid path does not support this size")
        job.rule, job.generations = &self.rule, generations
        job.cells, job.result = &cells[0, 0], &result[0, 0]
        return job

    def advance_small(self, const uint8_t[:, ::1] cells not None, uint8_t[:, ::1] result not None,
                      int64_t generations, uint8_t[::1] frames=None,
                      int64_t[::1] populations=None):
        cdef ArrayJob job = self.make_job(cells, result, generations)
        # Indexing the last item of each output makes Cython check that the output is long enough.
        cdef int64_t last = generations * job.shape.width * job.shape.height - 1
        cdef uint8_t *first_frame = NULL if frames is None else &frames[last] - last
        cdef int64_t *counts = NULL
        if populations is not None:
            counts = &populations[generations - 1] - (generations - 1)
        with nogil:
            status = engine_advance_array(self.kernel, &job, first_frame, counts)
        return bool(checked(status))

    def advance_stack(self, const uint8_t[:, :, ::1] grids not None,
                      uint8_t[:, :, ::1] results not None, int64_t generations, str until,
                      int64_t[:, ::1] ends not None):
        cdef ArrayJob job = self.make_job(grids[0], results[0], generations)
        cdef Until kind = {
            "limit": UNTIL_LIMIT, "stable": UNTIL_STILL, "cycle": UNTIL_REPEAT
        }[until]
        cdef Stack stack = Stack(len(grids), kind, <GridResult *>&ends[0, 0])
        if len(results) != len(grids) or len(ends) != len(grids) or ends.shape[1] != 2:
            raise ValueError("the arrays differ in length")
        if kind == UNTIL_REPEAT and generations > MAX_HISTORY:
            raise ValueError("too many generations for a cycle search")
        with nogil:
            status = engine_advance_stack(self.kernel, &job, &stack)
        return bool(checked(status))

    def advance_bytes(self, const uint8_t[:, ::1] cells not None, uint8_t[:, ::1] result not None,
                      int64_t generations):
        cdef Shape shape
        shape.height, shape.width, shape.torus = cells.shape[0], cells.shape[1], self.torus
        if result.shape[0] != shape.height or result.shape[1] != shape.width:
            raise ValueError("the arrays differ in shape")
        cdef const uint8_t *first = &cells[0, 0]
        with nogil:
            is_done = engine_step_bytes(
                self.kernel, &shape, &self.rule, first, &result[0, 0], generations
            )
        return is_done


cdef class Engine:
    """One grid in the C engine, stored at one bit per cell."""

    cdef CEngine *engine
    cdef int64_t width, height

    def __init__(self, int64_t width, int64_t height, bint torus, table, str kernel):
        cdef Rule rule = compiled_rule(table)
        cdef int index = KERNEL_NAMES.index(kernel)
        self.adopt(engine_new(width, height, torus, &rule, KERNELS[index]), width, height)

    cdef adopt(self, CEngine *engine, int64_t width, int64_t height):
        """Take ownership of a newly allocated C engine, or raise MemoryError if it is NULL."""
        if not engine:
            raise MemoryError
        self.engine, self.width, self.height = engine, width, height

    def __dealloc__(self):
        engine_free(self.engine)

    cdef check_rows(self, int64_t top, int64_t rows, int64_t row_bytes):
        if top < 0 or top + rows > self.height or row_bytes != (self.width + 7) // 8:
            raise ValueError("these rows are not part of the grid")

    def write(self, int64_t top, const uint8_t[:, ::1] packed not None):
        self.check_rows(top, packed.shape[0], packed.shape[1])
        with nogil:
            engine_write(self.engine, top, packed.shape[0], &packed[0, 0])

    def read(self, int64_t top, uint8_t[:, ::1] zeros not None):
        self.check_rows(top, zeros.shape[0], zeros.shape[1])
        with nogil:
            engine_read(self.engine, top, zeros.shape[0], &zeros[0, 0])

    def advance(self, int64_t generations, int threads, bint stop_near_edge=False):
        with nogil:
            advanced = engine_advance(self.engine, generations, threads, stop_near_edge)
        return checked(advanced)

    def advance_and_count(self, int64_t generations, int threads, counter):
        """Advance and update the counter in one call, so that Ctrl-C cannot come between them."""
        cdef int64_t advanced
        with nogil:
            advanced = engine_advance(self.engine, generations, threads, False)
        counter.generation += checked(advanced)

    def advance_to_repeat(self, int64_t generations):
        with nogil:
            repeat = engine_advance_to_repeat(self.engine, generations)
        return repeat.advanced, repeat.seen_at if repeat.seen_at >= 0 else None

    def bounds(self):
        with nogil:
            bounds = engine_bounds(self.engine)
        return (bounds.left, bounds.top, bounds.right, bounds.bottom) if bounds.right else None

    def copy(self):
        cdef Engine duplicate = Engine.__new__(Engine)
        with nogil:
            engine = engine_copy(self.engine)
        duplicate.adopt(engine, self.width, self.height)
        return duplicate

    def equals(self, Engine other not None):
        if (self.width, self.height) != (other.width, other.height):
            return False
        with nogil:
            same = engine_equals(self.engine, other.engine)
        return same

    def is_still(self):
        with nogil:
            still = engine_is_still(self.engine)
        return bool(checked(still))

    def population(self):
        with nogil:
            live = engine_population(self.engine)
        return live

    def fingerprint(self):
        with nogil:
            value = engine_fingerprint(self.engine)
        return value
