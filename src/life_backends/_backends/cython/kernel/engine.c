/* The engine's main loop, which plans each pass over the grid and runs it on the thread pool. */
#include "engine.h"

#include <stdlib.h>

extern const Kernel AVX512_KERNEL, AVX2_KERNEL, VECTOR_128_KERNEL, PORTABLE_KERNEL;

const Kernel *const KERNELS[] = {
#ifdef __x86_64__
    &AVX512_KERNEL, &AVX2_KERNEL,
#endif
#if defined(__x86_64__) || defined(__aarch64__)
    &VECTOR_128_KERNEL,
#endif
    &PORTABLE_KERNEL, NULL,
};

/* Each thread costs some synchronisation in every pass, and its creation in every call. The
 * minimums are the work per thread that repays each cost. The unit is one generation of one
 * block, which takes about 25 ns. */
enum { MIN_WORK_PER_PASS = 2500, MIN_WORK_PER_CALL = 6000, JOBS_PER_THREAD = 4 };
/* After this many generations in bands, one tiled pass checks whether the grid has become
 * inactive. */
enum { MAX_BAND_GENERATIONS = 64 * HALO_DEPTH };

/* Activate every block that could change, for when the last pass gives no information. Only
 * empty space is known to stay the same, and under a B0 rule not even that. */
static void activate_conservatively(const Pass *pass, BlockMask *active) {
    const Shape *shape = &pass->shape;
    if (pass->rule.has_b0) activate_around(shape, active, 0, shape->width, 0, shape->height);
    else activate_around_all(shape, active, pass->occupied);
}

/* Return how many of the allowed `threads` have enough work in this pass to repay their cost. */
static int threads_worth_using(const Pass *pass, int64_t generations_left, int threads) {
    int64_t blocks = pass->plan.blocks;
    int64_t for_pass = blocks * pass->generations / MIN_WORK_PER_PASS;
    int64_t for_call = blocks * min64(generations_left, MIN_WORK_PER_CALL) / MIN_WORK_PER_CALL;
    int64_t worth = min64(for_pass, for_call);
    return (int)max64(1, min64(worth, min64(threads, MAX_THREADS)));
}

/* Whether a tile has a live cell within HALO_DEPTH cells of an edge of the grid. */
static bool is_near_edge(const Shape *shape, const Row *board, Tile tile) {
    const Row *rows = board + row_index(shape, tile.strip, 0);
    int64_t top = tile.top, bottom = top + tile.rows;
    if (any_live(rows, top, min64(bottom, HALO_DEPTH))) return true;
    if (any_live(rows, max64(top, shape->height - HALO_DEPTH), bottom)) return true;
    if (!strip_at_edge(shape, tile.strip)) return false;
    int64_t origin = (int64_t)tile.strip * STRIP_COLUMNS - HALO_DEPTH;
    int64_t first_far = max64(0, HALO_DEPTH - origin);
    int64_t end_far = min64(shape->width - HALO_DEPTH - origin, WINDOW_COLUMNS);
    Row columns = merge_rows(rows, top, bottom);
    for (int i = 0; i < ROW_WORDS; i++) columns.word[i] &= ~column_bits(i, first_far, end_far);
    return any_live(&columns, 0, 1);
}

/* Whether a live cell came near an edge in the last pass. Only that pass's tiles can have
 * changed. */
static bool came_near_edge(const Pass *pass) {
    for (int64_t i = 0; i < pass->plan.count; i++)
        if (is_near_edge(&pass->shape, pass->now, pass->plan.tiles[i])) return true;
    return false;
}

int64_t engine_advance(Engine *engine, int64_t wanted, int threads, bool stop_near_edge) {
    int64_t generations = wanted;
    Pass *pass = &engine->pass;
    int lanes = engine->kernel->lanes;
    Pool pool;
    if (!pool_start(&pool, engine->kernel->step_batch, pass, scratch_bytes(engine->kernel)))
        return NO_MEMORY;
    while (generations > 0) {
        if (!stop_near_edge && is_faster_in_bands(engine, generations))
            generations -= engine_advance_in_bands(engine, min64(generations, MAX_BAND_GENERATIONS),
                                                   NULL);
        if (!generations) break;
        pass->generations = (int)min64(generations, HALO_DEPTH);
        /* An inactive block repeats after the length of the last pass, and so after any multiple
         * of that length. A pass of another length cannot skip it. */
        if (!engine->last_pass_length || pass->generations % engine->last_pass_length)
            activate_conservatively(pass, pass->active);
        engine->last_pass_length = pass->generations;
        plan_tiles(&pass->plan, &pass->shape, pass->active);
        if (!pass->plan.count) { /* nothing is active, so skip all passes of this length */
            generations %= pass->generations;
            continue;
        }
        int in_use = threads_worth_using(pass, generations, threads);
        split_tiles(&pass->plan, &pass->shape,
                    in_use > 1 ? lanes * in_use * JOBS_PER_THREAD : lanes, lanes * in_use);
        if (pass->shape.torus) wrap_rows(&pass->shape, pass->now);
        pool_run(&pool, divide_up(pass->plan.count, lanes), in_use);
        /* An inactive block is the same on both boards, so it needs no copying. */
        Row *finished = pass->next;
        pass->next = pass->now;
        pass->now = finished;
        generations -= pass->generations;
        if (stop_near_edge && came_near_edge(pass)) break;
    }
    pool_join(&pool);
    return wanted - generations;
}

int engine_is_still(Engine *engine) {
    void *scratch = malloc(scratch_bytes(engine->kernel));
    if (!scratch) return NO_MEMORY;
    Pass pass = engine->pass;
    pass.generations = 1;
    pass.dry_run = true;
    activate_conservatively(&pass, engine->dry_run_active);
    plan_tiles(&pass.plan, &pass.shape, engine->dry_run_active);
    if (pass.shape.torus) wrap_rows(&pass.shape, pass.now);
    for (int64_t job = 0; job * engine->kernel->lanes < pass.plan.count && !pass.changed; job++)
        engine->kernel->step_batch(&pass, scratch, job);
    free(scratch);
    return !pass.changed;
}

bool engine_step_bytes(const Kernel *kernel, const Shape *shape, const Rule *rule,
                       const uint8_t *cells, uint8_t *result, int64_t generations) {
    uint8_t *empty_row = calloc((size_t)shape->width, 1);
    uint8_t *spare = malloc(generations > 1 ? (size_t)(shape->width * shape->height) : 1);
    bool is_done = empty_row && spare;
    for (; is_done && generations > 0; generations--) {
        /* Alternate between the buffers so that the last generation lands in `result`. */
        uint8_t *next = generations % 2 ? result : spare;
        is_done = kernel->step_byte_grid(shape, rule, cells, empty_row, next);
        cells = next;
    }
    free(spare);
    free(empty_row);
    return is_done;
}
