/* The kernel template. A batch of tiles goes through a small window, a slice of rows at a time: each
 * slice is gathered, played for all the pass's generations, and put back.
 *
 * A generation moves every row up a line, and needs the two lines below. So each generation stops two
 * lines above the one before, and goes on from there with the next slice. */
#include "step.h"

typedef struct {
    const Tile *tiles;
    int count;
    int64_t rows; /* of the tallest tile */
} Batch;

/* Rows from `top` to before `bottom`, counted from the top of each tile. */
typedef struct {
    int64_t top, bottom;
} Slice;

/* Where one lane's tile is on the boards, and what the pass has found in each of its blocks. */
typedef struct {
    const Row *left, *own, *right; /* at the tile's top; NULL if there is nothing there */
    Row *result;
    quad columns; /* those that are its own */
    uint64_t changes[PANEL_BLOCKS], cells[PANEL_BLOCKS];
} Lane;

typedef struct {
    Line window[WINDOW_ROWS];
    Row wrapped[LANES][WINDOW_ROWS]; /* at the seam of a torus, with the columns across it */
    Lane lanes[LANES];
} Scratch;
_Static_assert(sizeof(Scratch) + 64 <= LANES * SCRATCH_BYTES_A_LANE, "the pool would give too little");

INLINE Batch batch_of(const Pass *pass, int64_t job) {
    const Tile *tiles = pass->plan.tiles + job * LANES;
    Batch batch = {tiles, (int)smaller(LANES, pass->plan.count - job * LANES), 0};
    for (int lane = 0; lane < batch.count; lane++) batch.rows = larger(batch.rows, tiles[lane].rows);
    return batch;
}

INLINE void find_tile(const Pass *pass, Tile tile, Lane *lane) {
    const Shape *shape = &pass->shape;
    int64_t index = row_index(shape, tile.strip, tile.top), to_next_strip = row_index(shape, 1, -DEPTH);
    lane->own = pass->now + index;
    lane->left = tile.strip > 0 ? lane->own - to_next_strip : NULL;
    lane->right = tile.strip + 1 < shape->strips ? lane->own + to_next_strip : NULL;
    lane->result = pass->next + index;
    for (int i = 0; i < WORDS; i++) lane->columns[i] = column_bits(i, DEPTH, DEPTH + strip_columns(shape, tile.strip));
}

/* Read some rows of the tiles, with their ghosts. */
static TARGET void gather(const Pass *pass, Batch batch, Slice slice, Scratch *scratch, Line *lines) {
    static const Row nothing[WINDOW_ROWS];
    const Shape *shape = &pass->shape;
    int64_t rows = slice.bottom - slice.top;
    const Row *left[LANES], *own[LANES], *right[LANES];
    for (int i = 0; i < LANES; i++) {
        left[i] = own[i] = right[i] = nothing;
        if (i >= batch.count || slice.top >= batch.tiles[i].rows + DEPTH) continue;
        const Lane *lane = &scratch->lanes[i];
        own[i] = lane->own + slice.top;
        if (lane->left) left[i] = lane->left + slice.top;
        if (lane->right) right[i] = lane->right + slice.top;
        if (shape->torus && strip_at_edge(shape, batch.tiles[i].strip)) {
            wrap_columns(shape, pass->now, batch.tiles[i].strip, batch.tiles[i].top + slice.top, rows, scratch->wrapped[i]);
            own[i] = scratch->wrapped[i];
        }
    }
    for (int64_t y = 0; y < rows; y++) {
        Line line;
        UNROLLED for (int i = 0; i < LANES; i++)
            line.tile[i] = *(const quad *)&left[i][y] >> OWN_BITS | *(const quad *)&own[i][y] |
                           *(const quad *)&right[i][y] << OWN_BITS;
        to_words(&line, &lines[y]);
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

INLINE bool is_near_dead_row(const Shape *shape, Batch batch, Slice slice) {
    bool is_near = false;
    for (int lane = 0; lane < batch.count; lane++)
        is_near |= batch.tiles[lane].top + slice.top < DEPTH || batch.tiles[lane].top + slice.bottom + DEPTH > shape->height;
    return is_near && !shape->torus;
}

/* Clearing the one row just past a dead edge is enough to hide all that lie beyond it. */
INLINE void clear_rows_outside(const Shape *shape, Batch batch, Slice slice, Line *lines) {
    for (int lane = 0; lane < batch.count; lane++)
        for (int side = 0; side < 2; side++) {
            int64_t y = (side ? shape->height : -1) - batch.tiles[lane].top;
            if (slice.top <= y && y < slice.bottom)
                for (int i = 0; i < WORDS; i++) lines[y - slice.top].word[i][lane] = 0;
        }
}

/* Each generation fetches a slice's worth of memory for one lane: where it will be written, or what
 * it reads next. Its own strip has been read as a neighbour. Without this, a large grid would wait. */
INLINE const Row *needed_soon(const Lane *lanes, int count, Slice slice, int turn) {
    int stream = turn * 2 * count / DEPTH;
    const Lane *lane = &lanes[stream / 2];
    if (stream % 2) return lane->result + slice.top;
    return (lane->right ? lane->right : lane->own) + slice.bottom + DEPTH;
}

/* Write a slice of the tiles to the other board, and note what its blocks hold and how they changed. */
static TARGET void scatter(Pass *pass, Batch batch, Slice slice, Lane *lanes, Line *lines) {
    for (int64_t y = 0; y < slice.bottom - slice.top; y++) to_tiles(&lines[y], &lines[y]);
    for (int i = 0; i < batch.count; i++) {
        Lane *lane = &lanes[i];
        const quad *old = (const quad *)lane->own + slice.top, columns = lane->columns;
        quad discarded[SLICE_ROWS], *new = pass->dry_run ? discarded : (quad *)lane->result + slice.top;
        int64_t rows = smaller(slice.bottom, batch.tiles[i].rows) - slice.top;
        for (int64_t block = slice.top / BLOCK_ROWS, y = 0; y < rows; block++) {
            quad changed = {0}, live = {0};
            UNROLLED for (int64_t end = smaller(y + BLOCK_ROWS, rows); y < end; y++) {
                quad row = lines[y].tile[i] & columns;
                changed |= row ^ old[y];
                live |= row;
                new[y] = row;
            }
            lane->changes[block] = changed[0] | changed[1] | changed[2] | changed[3];
            lane->cells[block] = live[0] | live[1] | live[2] | live[3];
            if (pass->dry_run && lane->changes[block]) pass->changed = true;
        }
    }
}

/* Leaves the slice at the top of the window, with what the next one needs below it. */
INLINE void play_slice(const Pass *pass, Batch batch, Slice slice, Scratch *scratch, Terms *terms, const vec *inside) {
    bool must_clear = is_near_dead_row(&pass->shape, batch, slice);
    for (int turn = 0; turn <= pass->generations; turn++) {
        /* Rows beyond the slice are needed for as many generations as are left. Those above it
         * have been played with the last slice, if there was one. */
        int64_t margin = pass->generations - turn;
        Slice rows = {slice.top ? slice.top + margin : -margin, slice.bottom + margin};
        Line *first = scratch->window + (rows.top - slice.top + margin), *end = first + (rows.bottom - rows.top);
        if (!turn) {
            gather(pass, batch, rows, scratch, first);
            continue;
        }
        const Row *soon = needed_soon(scratch->lanes, batch.count, slice, turn - 1);
        if (inside) step_within(inside, &pass->rule, terms, first, end, soon);
        else step_within(NULL, &pass->rule, terms, first, end, soon);
        if (must_clear) clear_rows_outside(&pass->shape, batch, rows, first);
    }
}

static TARGET void play(void *context, void *memory, int64_t job) {
    Pass *pass = context;
    const Shape *shape = &pass->shape;
    Batch batch = batch_of(pass, job);
    Scratch *scratch = (Scratch *)((char *)memory + -(uintptr_t)memory % 64);
    for (int i = 0; i < batch.count; i++) find_tile(pass, batch.tiles[i], &scratch->lanes[i]);
    Terms terms;
    vec inside[WORDS];
    if (pass->rule.circuit != CONWAY) prepare_terms(&terms, &pass->rule);
    bool at_dead_edge = mark_inside(shape, batch, inside);
    for (int64_t top = 0; top < batch.rows; top += SLICE_ROWS) {
        Slice slice = {top, smaller(top + SLICE_ROWS, batch.rows)};
        if (top) memcpy(scratch->window, scratch->window + SLICE_ROWS, 2 * DEPTH * sizeof(Line));
        play_slice(pass, batch, slice, scratch, &terms, at_dead_edge ? inside : NULL);
        scatter(pass, batch, slice, scratch->lanes, scratch->window);
    }
    for (int i = 0; i < batch.count && !pass->dry_run; i++)
        record_tile(shape, pass->awake, pass->occupied, batch.tiles[i], scratch->lanes[i].changes, scratch->lanes[i].cells);
}

static TARGET int64_t count(const Row *rows, int64_t height) {
    int64_t live = 0;
    for (int64_t y = 0; y < height; y++)
        for (int i = 0; i < WORDS; i++) live += __builtin_popcountll(rows[y].word[i]);
    return live;
}
