/* Stepping of a batch of tiles, one tile in each lane of the vectors. This is the kernel's main
 * path, and part of the kernel template (template.h).
 *
 * The batch goes through a small window in scratch memory, one slice of rows at a time. Each
 * slice is gathered from the board, advanced by all the generations of the pass, and scattered
 * to the other board.
 *
 * A generation is computed in place: it moves every row up one line of the window, and needs the
 * two lines below. Each generation therefore stops two lines above the previous generation, and
 * continues from there with the next slice. */

/* Return the next generation of word i of lines[1]. sums[i + 1] is the vertical sum at that
 * word, and the entries beside it are the sums of the columns to the left and the right. */
INLINE vec next_word(Circuit circuit, const Line *lines, const Sum sums[ROW_WORDS + 2], int i,
                     const vec *const *term) {
    Sum outer = sums[i % 2 ? i + 2 : i], left = sums[(i & ~1) + 1], right = sums[(i | 1) + 1];
    if (circuit != CONWAY) return life_like(outer, left, right, term, i, circuit == NINE_TERMS);
#ifdef TERNARY
    return conway_in_six(sums[i], sums[i + 2], lines[0].word[i], lines[1].word[i],
                         lines[2].word[i]);
#else
    return conway(outer, left, right, lines[1].word[i]);
#endif
}

/* Step one generation in place: replace each line in [line, end) with the next generation of the
 * line after it. One row of `prefetch_rows` is prefetched for each line. `inside` selects the
 * columns within the dead edges, and is NULL if no lane is near an edge. Inlining removes the
 * tests of `inside` and `circuit`. */
INLINE void step_window_with(Circuit circuit, Terms *terms, const vec *inside, Line *line,
                             const Line *end, const Row *prefetch_rows) {
    const vec *term[TERMS];
    if (circuit != CONWAY) memcpy(term, terms->term, sizeof term);
    for (; line < end; line++) {
        __builtin_prefetch(prefetch_rows++);
        Sum sums[ROW_WORDS + 2];
        UNROLLED for (int i = 0; i < ROW_WORDS; i++) {
            sums[i + 1] = add(line[0].word[i], line[1].word[i], line[2].word[i]);
            if (circuit != CONWAY) set_term_cells(terms, i, line[1].word[i]);
        }
        sums[0] = (Sum){sums[ROW_WORDS].ones << 1, sums[ROW_WORDS].twos << 1};
        sums[ROW_WORDS + 1] = (Sum){sums[1].ones >> 1, sums[1].twos >> 1};
        COMPILER_BARRIER();
        UNROLLED for (int i = 0; i < ROW_WORDS; i++) {
            vec next = next_word(circuit, line, sums, i, term);
            line[0].word[i] = inside ? next & inside[i] : next;
        }
        COMPILER_BARRIER();
    }
}

/* Call a version of step_window_with() that is specialised for the rule's circuit. */
INLINE void step_window(const vec *inside, const Rule *rule, Terms *terms, Line *line,
                        const Line *end, const Row *prefetch_rows) {
    switch (rule->circuit) {
    case CONWAY: step_window_with(CONWAY, terms, inside, line, end, prefetch_rows); break;
    case EIGHT_TERMS: step_window_with(EIGHT_TERMS, terms, inside, line, end, prefetch_rows); break;
    case NINE_TERMS: step_window_with(NINE_TERMS, terms, inside, line, end, prefetch_rows); break;
    case ISOTROPIC:
        step_isotropic(rule, line->word, end - line, ROW_WORDS, -1, inside, line->word);
        break;
    }
}

/* Up to LANES tiles that are stepped together. */
typedef struct {
    const Tile *tiles;
    int count;
    int64_t rows; /* of the tallest tile */
} Batch;

/* The rows in [top, bottom), counted from the top of each tile. */
typedef struct {
    int64_t top, bottom;
} Slice;

/* The position of one lane's tile on the boards, and the results for record_tile(). */
typedef struct {
    const Row *left, *own, *right; /* top rows in three strips; NULL if there is no such strip */
    Row *result;
    row_vec columns; /* the mask of the tile's columns, without the halo */
    uint64_t changes[PANEL_BLOCKS], cells[PANEL_BLOCKS];
} Lane;

/* One thread's working memory. */
typedef struct {
    Line window[WINDOW_ROWS];
    Row wrapped[LANES][WINDOW_ROWS]; /* rows at the side of a torus, with the wrapped columns */
    Lane lanes[LANES];
} Scratch;
_Static_assert(sizeof(Scratch) + 64 <= LANES * SCRATCH_BYTES_PER_LANE, "scratch is too small");

INLINE Batch batch_of(const Pass *pass, int64_t job) {
    const Tile *tiles = pass->plan.tiles + job * LANES;
    Batch batch = {tiles, (int)min64(LANES, pass->plan.count - job * LANES), 0};
    for (int lane = 0; lane < batch.count; lane++) batch.rows = max64(batch.rows, tiles[lane].rows);
    return batch;
}

INLINE void init_lane(const Pass *pass, Tile tile, Lane *lane) {
    const Shape *shape = &pass->shape;
    int64_t index = row_index(shape, tile.strip, tile.top);
    int64_t to_next_strip = row_index(shape, 1, -HALO_DEPTH);
    lane->own = pass->now + index;
    lane->left = tile.strip > 0 ? lane->own - to_next_strip : NULL;
    lane->right = tile.strip + 1 < shape->strips ? lane->own + to_next_strip : NULL;
    lane->result = pass->next + index;
    for (int i = 0; i < ROW_WORDS; i++)
        lane->columns[i] =
            column_bits(i, HALO_DEPTH, HALO_DEPTH + strip_columns(shape, tile.strip));
}

/* Read a slice of every tile into `lines`, filling the halo columns from the neighbouring
 * strips. */
static TARGET void gather(const Pass *pass, Batch batch, Slice slice, Scratch *scratch,
                          Line *lines) {
    static const Row empty_rows[WINDOW_ROWS];
    const Shape *shape = &pass->shape;
    int64_t rows = slice.bottom - slice.top;
    const Row *left[LANES], *own[LANES], *right[LANES];
    for (int i = 0; i < LANES; i++) {
        left[i] = own[i] = right[i] = empty_rows;
        if (i >= batch.count || slice.top >= batch.tiles[i].rows + HALO_DEPTH) continue;
        const Lane *lane = &scratch->lanes[i];
        own[i] = lane->own + slice.top;
        if (lane->left) left[i] = lane->left + slice.top;
        if (lane->right) right[i] = lane->right + slice.top;
        if (shape->torus && strip_at_edge(shape, batch.tiles[i].strip)) {
            wrap_columns(shape, pass->now, batch.tiles[i].strip, batch.tiles[i].top + slice.top,
                         rows, scratch->wrapped[i]);
            own[i] = scratch->wrapped[i];
        }
    }
    for (int64_t y = 0; y < rows; y++) {
        Line line;
        UNROLLED for (int i = 0; i < LANES; i++)
            line.tile[i] = *(const row_vec *)&left[i][y] >> INTERIOR_BITS |
                *(const row_vec *)&own[i][y] | *(const row_vec *)&right[i][y] << INTERIOR_BITS;
        transpose_to_words(&line, &lines[y]);
    }
}

/* Set `inside` to the mask of the columns within the dead edges. Returns whether any lane has
 * columns outside. */
INLINE bool mark_inside(const Shape *shape, Batch batch, vec inside[ROW_WORDS]) {
    bool any_outside = false;
    for (int i = 0; i < ROW_WORDS; i++) inside[i] = ~(vec){0};
    for (int lane = 0; lane < batch.count && !shape->torus; lane++) {
        if (!strip_at_edge(shape, batch.tiles[lane].strip)) continue;
        int64_t origin = (int64_t)batch.tiles[lane].strip * STRIP_COLUMNS - HALO_DEPTH;
        for (int i = 0; i < ROW_WORDS; i++)
            inside[i][lane] =
                column_bits(i, max64(0, -origin), min64(shape->width - origin, WINDOW_COLUMNS));
        any_outside = true;
    }
    return any_outside;
}

/* Whether the slice's halo crosses a dead top or bottom edge in any lane. */
INLINE bool is_near_dead_row(const Shape *shape, Batch batch, Slice slice) {
    bool is_near = false;
    for (int lane = 0; lane < batch.count; lane++)
        is_near |= batch.tiles[lane].top + slice.top < HALO_DEPTH ||
            batch.tiles[lane].top + slice.bottom + HALO_DEPTH > shape->height;
    return is_near && !shape->torus;
}

/* Clear the row just beyond a dead top or bottom edge. That row isolates the grid from all the
 * rows further out. */
INLINE void clear_rows_outside(const Shape *shape, Batch batch, Slice slice, Line *lines) {
    for (int lane = 0; lane < batch.count; lane++)
        for (int side = 0; side < 2; side++) {
            int64_t y = (side ? shape->height : -1) - batch.tiles[lane].top;
            if (slice.top <= y && y < slice.bottom)
                for (int i = 0; i < ROW_WORDS; i++) lines[y - slice.top].word[i][lane] = 0;
        }
}

/* Choose the rows to prefetch during one generation, so that a large grid does not wait for
 * memory. Each generation takes one slice for one lane: either the destination, or the next rows
 * to be read. The latter are in the strip to the right, since the lane's own strip was already read
 * as a neighbour. */
INLINE const Row *rows_to_prefetch(const Lane *lanes, int count, Slice slice, int generation) {
    int stream = generation * 2 * count / HALO_DEPTH;
    const Lane *lane = &lanes[stream / 2];
    if (stream % 2) return lane->result + slice.top;
    return (lane->right ? lane->right : lane->own) + slice.bottom + HALO_DEPTH;
}

/* Write a slice of every tile to the next board, and record each block's changes and live cells. */
static TARGET void scatter(Pass *pass, Batch batch, Slice slice, Lane *lanes, Line *lines) {
    for (int64_t y = 0; y < slice.bottom - slice.top; y++) transpose_to_tiles(&lines[y], &lines[y]);
    for (int i = 0; i < batch.count; i++) {
        Lane *lane = &lanes[i];
        const row_vec *old = (const row_vec *)lane->own + slice.top, columns = lane->columns;
        row_vec discarded[SLICE_ROWS];
        row_vec *new = pass->dry_run ? discarded : (row_vec *)lane->result + slice.top;
        int64_t rows = min64(slice.bottom, batch.tiles[i].rows) - slice.top;
        for (int64_t block = slice.top / BLOCK_ROWS, y = 0; y < rows; block++) {
            row_vec changed = {0}, live = {0};
            UNROLLED for (int64_t end = min64(y + BLOCK_ROWS, rows); y < end; y++) {
                row_vec row = lines[y].tile[i] & columns;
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

/* Gather a slice and advance it by the whole pass. The result is left at the top of the window,
 * followed by the intermediate rows that the next slice needs. */
INLINE void step_slice(const Pass *pass, Batch batch, Slice slice, Scratch *scratch, Terms *terms,
                       const vec *inside) {
    bool must_clear = is_near_dead_row(&pass->shape, batch, slice);
    for (int generation = 0; generation <= pass->generations; generation++) {
        /* The margin is one row for each remaining generation. The rows above the slice were
         * stepped with the previous slice, if there was one. */
        int64_t margin = pass->generations - generation;
        Slice rows = {slice.top ? slice.top + margin : -margin, slice.bottom + margin};
        Line *first = scratch->window + (rows.top - slice.top + margin);
        Line *end = first + (rows.bottom - rows.top);
        if (!generation) {
            gather(pass, batch, rows, scratch, first);
            continue;
        }
        const Row *upcoming = rows_to_prefetch(scratch->lanes, batch.count, slice, generation - 1);
        if (inside) step_window(inside, &pass->rule, terms, first, end, upcoming);
        else step_window(NULL, &pass->rule, terms, first, end, upcoming);
        if (must_clear) clear_rows_outside(&pass->shape, batch, rows, first);
    }
}

/* Advance batch number `job` of a Pass: LANES tiles, starting from tile job * LANES. This is the
 * thread pool's JobFunction. */
static TARGET void step_batch(void *context, void *memory, int64_t job) {
    Pass *pass = context;
    const Shape *shape = &pass->shape;
    Batch batch = batch_of(pass, job);
    Scratch *scratch = (Scratch *)((char *)memory + -(uintptr_t)memory % 64);
    for (int i = 0; i < batch.count; i++) init_lane(pass, batch.tiles[i], &scratch->lanes[i]);
    Terms terms;
    vec inside[ROW_WORDS];
    if (pass->rule.circuit != CONWAY) prepare_terms(&terms, &pass->rule);
    bool at_dead_edge = mark_inside(shape, batch, inside);
    for (int64_t top = 0; top < batch.rows; top += SLICE_ROWS) {
        Slice slice = {top, min64(top + SLICE_ROWS, batch.rows)};
        if (top)
            memcpy(scratch->window, scratch->window + SLICE_ROWS, 2 * HALO_DEPTH * sizeof(Line));
        step_slice(pass, batch, slice, scratch, &terms, at_dead_edge ? inside : NULL);
        scatter(pass, batch, slice, scratch->lanes, scratch->window);
    }
    for (int i = 0; i < batch.count && !pass->dry_run; i++)
        record_tile(shape, pass->active, pass->occupied, batch.tiles[i], scratch->lanes[i].changes,
                    scratch->lanes[i].cells);
}

static TARGET int64_t count_live(const Row *rows, int64_t height) {
    int64_t live = 0;
    for (int64_t y = 0; y < height; y++)
        for (int i = 0; i < ROW_WORDS; i++) live += __builtin_popcountll(rows[y].word[i]);
    return live;
}
