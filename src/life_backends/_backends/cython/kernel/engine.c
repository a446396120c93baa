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

/* A thread costs some waiting in each pass, and its start in each call. These are the least work
 * that repays each, counted in generations of one block, which take about 25 ns. */
enum { WORK_PER_PASS = 2500, WORK_PER_CALL = 6000, JOBS_PER_THREAD = 4 };
/* After this many generations whole, a pass in tiles shows whether the grid has gone to sleep. */
enum { LONGEST_STINT = 64 * DEPTH };

/* For when nothing is known of the last pass: only empty space can be trusted to stay as it is. */
static void wake_all_that_may_change(const Pass *pass, Blocks *awake) {
    const Shape *shape = &pass->shape;
    if (pass->rule.births_from_nothing) wake_around(shape, awake, 0, shape->width, 0, shape->height);
    else wake_around_all(shape, awake, pass->occupied);
}

static int threads_worth_using(const Pass *pass, int64_t generations_left, int threads) {
    int64_t blocks = pass->plan.blocks;
    int64_t worth = smaller(blocks * pass->generations / WORK_PER_PASS,
                            blocks * smaller(generations_left, WORK_PER_CALL) / WORK_PER_CALL);
    return (int)larger(1, smaller(worth, smaller(threads, MAX_THREADS)));
}

/* Whether a tile has a live cell within DEPTH cells of an edge of the grid. */
static bool is_near_edge(const Shape *shape, const Row *board, Tile tile) {
    const Row *rows = board + row_index(shape, tile.strip, 0);
    int64_t top = tile.top, bottom = top + tile.rows;
    if (any_live(rows, top, smaller(bottom, DEPTH))) return true;
    if (any_live(rows, larger(top, shape->height - DEPTH), bottom)) return true;
    if (!strip_at_edge(shape, tile.strip)) return false;
    int64_t origin = (int64_t)tile.strip * STRIP_COLUMNS - DEPTH;
    int64_t first_far = larger(0, DEPTH - origin);
    int64_t end_far = smaller(shape->width - DEPTH - origin, WINDOW_COLUMNS);
    Row columns = merge_rows(rows, top, bottom);
    for (int i = 0; i < WORDS; i++) columns.word[i] &= ~column_bits(i, first_far, end_far);
    return any_live(&columns, 0, 1);
}

/* Only the tiles of the last pass have changed, so only they can have come near. */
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
    if (!pool_start(&pool, engine->kernel->play, pass, scratch_bytes(engine->kernel))) return NO_MEMORY;
    while (generations > 0) {
        if (!stop_near_edge && is_quicker_whole(engine, generations))
            generations -= advance_whole(engine, smaller(generations, LONGEST_STINT), NULL);
        if (!generations) break;
        pass->generations = (int)smaller(generations, DEPTH);
        /* A sleeping block repeats after the last pass's length, so also after a multiple of it. */
        if (!engine->last_pass || pass->generations % engine->last_pass)
            wake_all_that_may_change(pass, pass->awake);
        engine->last_pass = pass->generations;
        plan_tiles(&pass->plan, &pass->shape, pass->awake);
        if (!pass->plan.count) { /* all asleep, for as many passes like this one as remain */
            generations %= pass->generations;
            continue;
        }
        int in_use = threads_worth_using(pass, generations, threads);
        cut_tiles(&pass->plan, &pass->shape, in_use > 1 ? lanes * in_use * JOBS_PER_THREAD : lanes, lanes * in_use);
        if (pass->shape.torus) wrap_rows(&pass->shape, pass->now);
        pool_run(&pool, divide_up(pass->plan.count, lanes), in_use);
        /* A sleeping block is the same on both boards, so swapping them carries it along. */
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
    wake_all_that_may_change(&pass, engine->dry_run_awake);
    plan_tiles(&pass.plan, &pass.shape, engine->dry_run_awake);
    if (pass.shape.torus) wrap_rows(&pass.shape, pass.now);
    for (int64_t job = 0; job * engine->kernel->lanes < pass.plan.count && !pass.changed; job++)
        engine->kernel->play(&pass, scratch, job);
    free(scratch);
    return !pass.changed;
}

bool engine_step_bytes(const Kernel *kernel, const Shape *shape, const Rule *rule, const uint8_t *cells,
                       uint8_t *result, int64_t generations) {
    uint8_t *empty_row = calloc((size_t)shape->width, 1);
    uint8_t *spare = malloc(generations > 1 ? (size_t)(shape->width * shape->height) : 1);
    bool is_done = empty_row && spare;
    for (; is_done && generations > 0; generations--) {
        uint8_t *next = generations % 2 ? result : spare; /* so that the last goes into `result` */
        is_done = kernel->play_bytes(shape, rule, cells, empty_row, next);
        cells = next;
    }
    free(spare);
    free(empty_row);
    return is_done;
}
