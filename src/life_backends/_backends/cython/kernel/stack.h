/* Stepping of a stack of small grids, one grid in each lane of the vectors. When a grid
 * finishes, its lane loads the next one. Part of the kernel template (template.h).
 *
 * A matching checksum only suggests a repeat, so the cells must confirm it. The last two
 * generations are still in their buffers, which confirms periods 1 and 2. For a longer period,
 * the lane saves its cells and replays its grid from the start, up to the earlier generation. */

/* The buffers: the last three generations, and the cells that a replay must match. */
enum { NOW, BEFORE, TWO_BEFORE, SAVED, BUFFERS };

/* The progress of the grid in one lane. */
typedef struct {
    int64_t grid; /* the index in the stack, or -1 for an idle lane */
    int64_t generation;
    bool is_replaying;
    History *history;
} LaneState;

typedef enum { CONTINUE, REPLAY, FINISH } Action;

/* Return a word for each lane that is 0 if the lane has the same cells in both buffers. */
INLINE vec differences(const Bands *bands, const vec *a, const vec *b) {
    vec any = {0};
    int64_t first = FIRST_LINE * bands->words, end = first + bands->lines * bands->words;
    UNROLLED for (int64_t i = first; i < end; i++) any |= a[i] ^ b[i];
    return any;
}

/* Whether a lane's current cells equal its cells in buffer `other`. */
static TARGET bool is_same(const Bands *bands, vec *const buffers[BUFFERS], int other, int lane) {
    return !differences(bands, buffers[NOW], buffers[other])[lane];
}

/* Decide what a lane does next, and record its result if its grid has stopped. `signature` is
 * the lane's word of signatures(). */
INLINE Action next_action(const ArrayJob *job, const Stack *stack, const Bands *bands,
                          vec *const buffers[BUFFERS], LaneState *state, int lane,
                          uint64_t signature) {
    GridResult *end = &stack->ends[state->grid];
    if (state->is_replaying) {
        if (state->generation < end->generation - end->period) return CONTINUE;
        if (!is_same(bands, buffers, SAVED, lane)) end->period = UNKNOWN_PERIOD;
        return FINISH;
    }
    int64_t period = stack->until == UNTIL_STILL && state->generation && !signature;
    if (stack->until == UNTIL_REPEAT &&
        find_or_add_checksum(state->history, signature, state->generation))
        period = state->generation - state->history->seen_at;
    if (!period && state->generation < job->generations) return CONTINUE;
    *end = (GridResult){state->generation, period};
    if (period > TWO_BEFORE) return REPLAY;
    if (period && !is_same(bands, buffers, (int)period, lane)) end->period = UNKNOWN_PERIOD;
    return FINISH;
}

/* Return what each lane's stop condition needs: the difference from the previous generation for
 * UNTIL_STILL, or a checksum for UNTIL_REPEAT. */
INLINE vec signatures(const Stack *stack, const Bands *bands, vec *const buffers[BUFFERS]) {
    if (stack->until == UNTIL_STILL) return differences(bands, buffers[NOW], buffers[BEFORE]);
    return stack->until == UNTIL_REPEAT
        ? checksums(buffers[NOW] + FIRST_LINE * bands->words, bands->lines * bands->words)
        : (vec){0};
}

/* Run every grid of the stack. Each iteration either stores and reloads the lanes that finished
 * or must replay, or else steps all the lanes by one generation. */
static TARGET Status run_lanes(const ArrayJob *job, const Stack *stack, Bands *bands,
                               vec *buffers[BUFFERS], LaneState states[LANES]) {
    int64_t width = job->shape.width, area = width * job->shape.height, started = 0, finished = 0;
    Action actions[LANES];
    for (int lane = 0; lane < LANES; lane++) actions[lane] = FINISH;
    for (bool has_actions = true;;) {
        const uint8_t *starts[LANES] = {0};
        if (has_actions) {
            uint8_t *results[LANES] = {0};
            for (int lane = 0; lane < LANES; lane++) {
                LaneState *state = &states[lane];
                if (actions[lane] == CONTINUE) continue;
                if (actions[lane] == FINISH) {
                    if (state->grid >= 0) {
                        results[lane] = job->result + state->grid * area;
                        finished++;
                    }
                    state->grid = started < stack->count ? started++ : -1;
                    if (state->history) clear_history(state->history);
                }
                for (int64_t i = 0;
                     actions[lane] == REPLAY && i < (FIRST_LINE + bands->lines) * bands->words; i++)
                    buffers[SAVED][i][lane] = buffers[NOW][i][lane];
                state->generation = 0;
                state->is_replaying = actions[lane] == REPLAY;
                if (state->grid >= 0) starts[lane] = job->cells + state->grid * area;
            }
            store_lanes(bands, width, results, buffers[NOW]);
            if (finished == stack->count) return DONE;
            if (!load_lanes(bands, width, starts, buffers[NOW])) return INVALID_CELL;
        } else {
            step_bands(bands, job->rule, buffers, SAVED);
            for (int lane = 0; lane < LANES; lane++) states[lane].generation++;
        }
        /* After loading, only the lanes that were loaded need to be examined. */
        vec signature = signatures(stack, bands, buffers);
        bool were_loaded = has_actions;
        has_actions = false;
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            bool is_new = states[lane].grid >= 0 && (!were_loaded || starts[lane]);
            actions[lane] = is_new
                ? next_action(job, stack, bands, buffers, &states[lane], lane, signature[lane])
                : CONTINUE;
            has_actions |= actions[lane] != CONTINUE;
        }
    }
}

/* Advance each grid until it meets the stop condition or the generation limit. The final cells
 * go to `job->result`, and the generations and periods to `stack->ends`. */
static TARGET Status advance_stack(const ArrayJob *job, const Stack *stack) {
    Bands bands;
    vec *buffers[BUFFERS];
    LaneState states[LANES];
    init_bands(&bands, &job->shape, job->rule, job->shape.height);
    void *memory = new_buffers(&bands, buffers, BUFFERS);
    bool has_memory = memory;
    for (int lane = 0; lane < LANES; lane++) {
        states[lane] = (LaneState){.grid = -1};
        if (stack->until == UNTIL_REPEAT)
            has_memory &= !!(states[lane].history = new_history(job->generations));
    }
    Status status = has_memory ? run_lanes(job, stack, &bands, buffers, states) : NO_MEMORY;
    for (int lane = 0; lane < LANES; lane++) free(states[lane].history);
    free(memory);
    return status;
}
