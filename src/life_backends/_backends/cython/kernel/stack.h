/* A stack of grids, one in each lane. As soon as one ends, its lane takes the next.
 *
 * A checksum only hints at a repeat. The last two generations are at hand to confirm it. For a longer
 * period, the lane puts its cells aside and plays its grid again, up to the earlier generation. */

enum { NOW, BEFORE, TWO_BEFORE, ASIDE, BUFFERS };

/* The grid that a lane is playing. */
typedef struct {
    int64_t grid, age; /* no grid is -1 */
    bool is_played_again;
    History *history;
} Seat;

typedef enum { PLAY_ON, PLAY_AGAIN, END } Move;

/* In each lane, 0 if the cells are the same in both. */
INLINE vec differences(const Bands *bands, const vec *a, const vec *b) {
    vec any = {0};
    int64_t first = FIRST_LINE * bands->words, end = first + bands->lines * bands->words;
    UNROLLED for (int64_t i = first; i < end; i++) any |= a[i] ^ b[i];
    return any;
}

static TARGET bool is_same(const Bands *bands, vec *const buffers[BUFFERS], int other, int lane) {
    return !differences(bands, buffers[NOW], buffers[other])[lane];
}

/* `hint` is the lane's checksum or, if only a still grid ends, how it differs from the last. */
INLINE Move look(const Arrays *job, const Stack *stack, const Bands *bands, vec *const buffers[BUFFERS], Seat *seat,
                 int lane, uint64_t hint) {
    End *end = &stack->ends[seat->grid];
    if (seat->is_played_again) {
        if (seat->age < end->generation - end->period) return PLAY_ON;
        if (!is_same(bands, buffers, ASIDE, lane)) end->period = UNKNOWN_PERIOD;
        return END;
    }
    int64_t period = stack->until == STILL && seat->age && !hint;
    if (stack->until == REPEATING && has_been_seen(seat->history, hint, seat->age)) period = seat->age - seat->history->seen_at;
    if (!period && seat->age < job->generations) return PLAY_ON;
    *end = (End){seat->age, period};
    if (period > TWO_BEFORE) return PLAY_AGAIN;
    if (period && !is_same(bands, buffers, (int)period, lane)) end->period = UNKNOWN_PERIOD;
    return END;
}

INLINE vec hints(const Stack *stack, const Bands *bands, vec *const buffers[BUFFERS]) {
    if (stack->until == STILL) return differences(bands, buffers[NOW], buffers[BEFORE]);
    return stack->until == REPEATING ? checksums(buffers[NOW] + FIRST_LINE * bands->words, bands->lines * bands->words) : (vec){0};
}

static TARGET Status play_seats(const Arrays *job, const Stack *stack, Bands *bands, vec *buffers[BUFFERS], Seat seats[LANES]) {
    int64_t width = job->shape.width, area = width * job->shape.height, taken = 0, ended = 0;
    Move moves[LANES];
    for (int lane = 0; lane < LANES; lane++) moves[lane] = END;
    for (bool has_moves = true;;) {
        const uint8_t *starts[LANES] = {0};
        if (has_moves) {
            uint8_t *results[LANES] = {0};
            for (int lane = 0; lane < LANES; lane++) {
                Seat *seat = &seats[lane];
                if (moves[lane] == PLAY_ON) continue;
                if (moves[lane] == END) {
                    if (seat->grid >= 0) results[lane] = job->result + seat->grid * area, ended++;
                    seat->grid = taken < stack->count ? taken++ : -1;
                    if (seat->history) forget_all(seat->history);
                }
                for (int64_t i = 0; moves[lane] == PLAY_AGAIN && i < (FIRST_LINE + bands->lines) * bands->words; i++)
                    buffers[ASIDE][i][lane] = buffers[NOW][i][lane];
                seat->age = 0;
                seat->is_played_again = moves[lane] == PLAY_AGAIN;
                if (seat->grid >= 0) starts[lane] = job->cells + seat->grid * area;
            }
            store_lanes(bands, width, results, buffers[NOW]);
            if (ended == stack->count) return DONE;
            if (!load_lanes(bands, width, starts, buffers[NOW])) return NOT_CELLS;
        } else {
            step_whole(bands, job->rule, buffers, ASIDE);
            for (int lane = 0; lane < LANES; lane++) seats[lane].age++;
        }
        /* After loading, only the lanes that were loaded have anything new to show. */
        vec hint = hints(stack, bands, buffers);
        bool were_loaded = has_moves;
        has_moves = false;
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            bool is_new = seats[lane].grid >= 0 && (!were_loaded || starts[lane]);
            moves[lane] = is_new ? look(job, stack, bands, buffers, &seats[lane], lane, hint[lane]) : PLAY_ON;
            has_moves |= moves[lane] != PLAY_ON;
        }
    }
}

static TARGET Status play_stack(const Arrays *job, const Stack *stack) {
    Bands bands;
    vec *buffers[BUFFERS];
    Seat seats[LANES];
    lay_out(&bands, &job->shape, job->rule, job->shape.height);
    void *memory = new_buffers(&bands, buffers, BUFFERS);
    bool has_memory = memory;
    for (int lane = 0; lane < LANES; lane++) {
        seats[lane] = (Seat){.grid = -1};
        if (stack->until == REPEATING) has_memory &= !!(seats[lane].history = new_history(job->generations));
    }
    Status status = has_memory ? play_seats(job, stack, &bands, buffers, seats) : NO_MEMORY;
    for (int lane = 0; lane < LANES; lane++) free(seats[lane].history);
    free(memory);
    return status;
}
