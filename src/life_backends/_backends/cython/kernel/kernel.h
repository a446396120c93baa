/* The kernel template: gather some tiles into a window that fits the cache, play several
 * generations there, and put them back. Each isa_*.c file includes it once. */
#include "step.h"

typedef struct {
    const Tile *tiles;
    int count;
    int64_t rows; /* of the tallest tile, rounded up to be even */
} Batch;

typedef struct {
    Line window[WINDOW_ROWS];
    Row wrapped[LANES][WINDOW_ROWS]; /* tiles at the seam of a torus, with the columns across it */
} Scratch;

INLINE Batch batch_of(const Pass *pass, int64_t job) {
    const Tile *tiles = pass->plan.tiles + job * LANES;
    Batch batch = {tiles, (int)smaller(LANES, pass->plan.count - job * LANES), 0};
    for (int lane = 0; lane < batch.count; lane++) batch.rows = larger(batch.rows, tiles[lane].rows);
    batch.rows += batch.rows % 2;
    return batch;
}

/* Read the tiles, with one extra row above and below for each generation, and their ghosts. */
static TARGET void gather(const Pass *pass, Batch batch, Scratch *scratch) {
    static const Row nothing[WINDOW_ROWS];
    const Shape *shape = &pass->shape;
    int64_t rows = batch.rows + 2 * pass->generations;
    const Row *left[LANES], *own[LANES], *right[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        left[lane] = own[lane] = right[lane] = nothing;
        if (lane >= batch.count) continue;
        int64_t strip = batch.tiles[lane].strip, top = batch.tiles[lane].top - pass->generations;
        own[lane] = pass->now + row_index(shape, strip, top);
        if (strip > 0) left[lane] = pass->now + row_index(shape, strip - 1, top);
        if (strip + 1 < shape->strips) right[lane] = pass->now + row_index(shape, strip + 1, top);
        if (shape->torus && strip_at_edge(shape, strip)) {
            wrap_columns(shape, pass->now, strip, top, rows, scratch->wrapped[lane]);
            own[lane] = scratch->wrapped[lane];
        }
    }
    for (int64_t y = 0; y < rows; y++) {
        Line line;
        UNROLLED for (int lane = 0; lane < LANES; lane++)
            line.tile[lane] = *(const quad *)&left[lane][y] >> OWN_BITS | *(const quad *)&own[lane][y] |
                              *(const quad *)&right[lane][y] << OWN_BITS;
        to_words(&line, &scratch->window[y]);
    }
}

/* Mark the columns that lie inside dead edges. Returns whether any do not. */
INLINE bool mark_inside(const Shape *shape, Batch batch, vec inside[WORDS]) {
    bool any_outside = false;
    for (int i = 0; i < WORDS; i++) inside[i] = ~(vec){0};
    for (int lane = 0; lane < batch.count && !shape->torus; lane++) {
        if (!strip_at_edge(shape, batch.tiles[lane].strip)) continue;
        int64_t origin = (int64_t)batch.tiles[lane].strip * STRIP_COLUMNS - DEPTH;
        for (int i = 0; i < WORDS; i++)
            inside[i][lane] = column_bits(i, larger(0, -origin), smaller(shape->width - origin, WINDOW_COLUMNS));
        any_outside = true;
    }
    return any_outside;
}

/* Clearing the one row just past a dead edge is enough to hide all that lie beyond it. */
INLINE void clear_rows_outside(const Shape *shape, Batch batch, Line *window, int64_t margin) {
    for (int lane = 0; lane < batch.count && !shape->torus; lane++)
        for (int side = 0; side < 2; side++) {
            int64_t y = (side ? shape->height : -1) - (batch.tiles[lane].top - margin);
            if (0 <= y && y < batch.rows + 2 * margin)
                for (int i = 0; i < WORDS; i++) window[y].word[i][lane] = 0;
        }
}

/* Each generation fetches one tile's worth of memory: first where this batch will be written,
 * then what the next will read. Without this, a large grid would wait for memory between batches. */
INLINE const Row *needed_soon(const Pass *pass, Batch batch, Batch next, int turn) {
    if (turn >= batch.count && turn - batch.count < next.count) {
        Tile tile = next.tiles[turn - batch.count];
        int64_t strip = smaller(tile.strip + 1, pass->shape.strips - 1); /* its own was read as a neighbour */
        return pass->now + row_index(&pass->shape, strip, tile.top - DEPTH);
    }
    Tile tile = batch.tiles[turn % batch.count];
    return pass->next + row_index(&pass->shape, tile.strip, tile.top);
}

/* Write the tiles to the other board, and note which of their blocks changed. */
static TARGET void scatter(Pass *pass, Batch batch, Line *window) {
    const Shape *shape = &pass->shape;
    for (int64_t y = 0; y < batch.rows; y++) to_tiles(&window[y], &window[y]);
    for (int lane = 0; lane < batch.count; lane++) {
        Tile tile = batch.tiles[lane];
        int64_t index = row_index(shape, tile.strip, tile.top);
        const quad *old = (const quad *)(pass->now + index);
        quad own, discarded[PANEL_ROWS], *new = pass->dry_run ? discarded : (quad *)(pass->next + index);
        for (int i = 0; i < WORDS; i++)
            own[i] = column_bits(i, DEPTH, DEPTH + strip_columns(shape, tile.strip));
        uint64_t changes[PANEL_BLOCKS], cells[PANEL_BLOCKS];
        for (int64_t block = 0, y = 0; y < tile.rows; block++) {
            quad changed = {0}, live = {0};
            UNROLLED for (int64_t end = smaller(y + BLOCK_ROWS, tile.rows); y < end; y++) {
                quad row = window[y].tile[lane] & own;
                changed |= row ^ old[y];
                live |= row;
                new[y] = row;
            }
            changes[block] = changed[0] | changed[1] | changed[2] | changed[3];
            cells[block] = live[0] | live[1] | live[2] | live[3];
            if (pass->dry_run && changes[block]) pass->changed = true;
        }
        if (!pass->dry_run) record_tile(shape, pass->awake, pass->occupied, tile, changes, cells);
    }
}

static TARGET void play(void *context, void *memory, int64_t job, int64_t next_job) {
    Pass *pass = context;
    Batch batch = batch_of(pass, job), next = next_job < 0 ? (Batch){0} : batch_of(pass, next_job);
    Scratch *scratch = (Scratch *)((char *)memory + -(uintptr_t)memory % 64);
    Line *window = scratch->window;
    Terms terms;
    vec inside[WORDS];
    if (!pass->rule.is_conway) prepare_terms(&terms, &pass->rule);
    bool at_dead_edge = mark_inside(&pass->shape, batch, inside);
    gather(pass, batch, scratch);
    for (int turn = 0; turn < pass->generations; turn++) {
        int64_t margin = pass->generations - turn, rows = batch.rows + 2 * margin;
        const Row *soon = needed_soon(pass, batch, next, turn);
        if (!pass->rule.is_conway) step(window, rows, &terms, inside, soon);
        else if (at_dead_edge) step(window, rows, NULL, inside, soon);
        else step(window, rows, NULL, NULL, soon);
        clear_rows_outside(&pass->shape, batch, window, margin - 1);
    }
    scatter(pass, batch, window);
}

static TARGET int64_t count(const Row *rows, int64_t height) {
    int64_t live = 0;
    for (int64_t y = 0; y < height; y++)
        for (int i = 0; i < WORDS; i++) live += __builtin_popcountll(rows[y].word[i]);
    return live;
}
