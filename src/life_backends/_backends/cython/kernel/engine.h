/* The public interface of the C engine. An Engine must be used by one thread at a time. */
#ifndef LIFE_ENGINE_H
#define LIFE_ENGINE_H

#include "kernel.h"

/* One grid with its rule, its two boards and its sets of blocks. */
typedef struct {
    Pass pass;
    const Kernel *kernel;
    BlockMask *dry_run_active; /* empty between calls */
    int last_pass_length;      /* generations in the pass that computed `active`; 0 if unknown */
    void *memory;
} Engine;

/* The bounding box of the live cells. `right` and `bottom` are exclusive, and 0 for an empty
 * grid. */
typedef struct {
    int64_t left, top, right, bottom;
} Bounds;

/* Compile a rule (rule.c). `table` gives the next state, 0 or 1, for each 3x3 neighbourhood. The
 * bits of an index are the cells in reading order, highest bit first. */
Rule compile_rule(const uint8_t table[512]);

/* board.c: allocation, reading, writing and comparison. */

/* Return the memory that an engine of this size allocates. */
size_t engine_bytes(int64_t width, int64_t height);

/* Create an empty grid, or a copy. Both return NULL if memory ran out. */
Engine *engine_new(int64_t width, int64_t height, bool torus, const Rule *rule,
                   const Kernel *kernel);
Engine *engine_copy(const Engine *engine);
void engine_free(Engine *engine);

/* Write or read `rows` rows from row `top`, packed at one bit per cell. engine_read() skips
 * empty blocks, so its output must start as zeros. */
void engine_write(Engine *engine, int64_t top, int64_t rows, const uint8_t *packed);
void engine_read(const Engine *engine, int64_t top, int64_t rows, uint8_t *packed);

int64_t engine_population(const Engine *engine);
Bounds engine_bounds(const Engine *engine);
bool engine_equals(const Engine *engine, const Engine *other);
uint64_t engine_fingerprint(const Engine *engine);

/* engine.c: stepping. A function that returns NO_MEMORY has changed nothing. */

/* Advance the grid, and return the number of generations advanced, or NO_MEMORY. With
 * `stop_near_edge`, stop after the pass in which a live cell comes within HALO_DEPTH cells of an
 * edge, so that no edge has any effect. No live cell may then start that close. */
int64_t engine_advance(Engine *engine, int64_t generations, int threads, bool stop_near_edge);

/* Return 1 if the next generation equals this one, 0 if not, or NO_MEMORY. */
int engine_is_still(Engine *engine);

/* Advance an array of one byte per cell by at least one generation of a Life-like rule. Returns
 * false if a cell is neither 0 nor 1, or if memory ran out. */
bool engine_step_bytes(const Kernel *kernel, const Shape *shape, const Rule *rule,
                       const uint8_t *cells, uint8_t *result, int64_t generations);

/* small_grids.c: stepping a small grid in bands (bands.h) instead of tiles. These functions may
 * advance fewer generations than requested, or none. */

typedef struct {
    int64_t advanced;
    int64_t seen_at; /* the earlier generation that had the final checksum, or -1 */
} Repeat;

/* Whether a grid is small enough for bands.h, and has a width that it supports. */
bool fits_in_bands(const Shape *shape);

/* Estimate from the active blocks whether bands would be faster than tiles. */
bool is_faster_in_bands(const Engine *engine, int64_t generations);

/* Advance in bands, and return the number of generations advanced. With a `history`, stop at the
 * first repeated checksum. */
int64_t engine_advance_in_bands(Engine *engine, int64_t generations, History *history);

/* Advance until a checksum repeats. The caller must confirm the repeat by comparing cells. */
Repeat engine_advance_to_repeat(Engine *engine, int64_t generations);

/* Wrappers for calling a Kernel's routines from Cython. */
static inline Status engine_advance_array(const Kernel *kernel, const ArrayJob *job,
                                          uint8_t *frames, int64_t *populations) {
    return kernel->advance_array(job, frames, populations);
}

static inline Status engine_advance_stack(const Kernel *kernel, const ArrayJob *job,
                                          const Stack *stack) {
    return kernel->advance_stack(job, stack);
}

static inline bool kernel_runs_here(const Kernel *kernel) {
    return !kernel->runs_here || kernel->runs_here();
}

#endif
