/* The engine's whole interface. One engine is used by one thread at a time. */
#ifndef LIFE_ENGINE_H
#define LIFE_ENGINE_H

#include "pass.h"

typedef struct {
    Pass pass;
    const Kernel *kernel;
    Blocks *dry_run_awake; /* empty between calls */
    int last_pass;     /* the generations in the pass that `awake` was measured over; 0 if none */
    void *memory;
} Engine;

/* The live cells' rectangle. `right` and `bottom` lie just outside it, and are 0 if there are none. */
typedef struct {
    int64_t left, top, right, bottom;
} Bounds;

/* rule.c: the table has 0 or 1 for each neighbourhood, in reading order from the highest bit. */
Rule compile_rule(const uint8_t table[512]);

/* board.c: making, reading and comparing. NULL means that memory ran out. */
size_t engine_bytes(int64_t width, int64_t height);
Engine *engine_new(int64_t width, int64_t height, bool torus, const Rule *rule, const Kernel *kernel);
Engine *engine_copy(const Engine *engine);
void engine_free(Engine *engine);
void engine_write(Engine *engine, int64_t top, int64_t rows, const uint8_t *packed);
void engine_read(const Engine *engine, int64_t top, int64_t rows, uint8_t *packed); /* into zeros */
int64_t engine_population(const Engine *engine);
Bounds engine_bounds(const Engine *engine);
bool engine_equals(const Engine *engine, const Engine *other);
uint64_t engine_fingerprint(const Engine *engine);

/* engine.c: playing. Two of these return NO_MEMORY if that ran out, and have then changed nothing. */
/* Returns how many were played. With `stop_near_edge`, no live cell may start within DEPTH cells of
 * an edge, and it stops after the pass in which one comes that near. So no edge has any effect. */
int64_t engine_advance(Engine *engine, int64_t generations, int threads, bool stop_near_edge);
int engine_is_still(Engine *engine);
/* At least one generation of an array, under a rule that only counts.
 * Returns false if a cell is neither 0 nor 1, or memory ran out. */
bool engine_step_bytes(const Kernel *kernel, const Shape *shape, const Rule *rule, const uint8_t *cells,
                       uint8_t *result, int64_t generations);

/* small.c: playing a small grid whole. Each may play fewer generations than it is asked, even none. */
typedef struct {
    int64_t played, seen_at; /* the generation whose checksum the last one matched, or -1 */
} Repeat;

bool can_play_whole(const Shape *shape);
bool is_quicker_whole(const Engine *engine, int64_t generations);
int64_t advance_whole(Engine *engine, int64_t generations, History *history);
Repeat engine_advance_to_repeat(Engine *engine, int64_t generations);

static inline Status engine_play_array(const Kernel *kernel, const Arrays *job, uint8_t *frames, int64_t *populations) {
    return kernel->play_array(job, frames, populations);
}

static inline Status engine_play_stack(const Kernel *kernel, const Arrays *job, const Stack *stack) {
    return kernel->play_stack(job, stack);
}

static inline bool kernel_runs_here(const Kernel *kernel) {
    return !kernel->runs_here || kernel->runs_here();
}

#endif
