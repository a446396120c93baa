/* Activation of blocks, and the division of active blocks into tiles of balanced cost. */
#include "tiles.h"

#include <string.h>

/* The tile height is tuned only for a plan of under FEW_BATCHES batches, and never to less than
 * MIN_TUNED_BLOCKS blocks. */
enum { FEW_BATCHES = 16, MIN_TUNED_BLOCKS = 4 };

typedef struct {
    int64_t start, end;
} Span;

/* Widen a span by HALO_DEPTH on each side, and return the number of `parts`. The span is clipped
 * at a dead edge, and may split in two on a torus. */
static int widen(Span span, int64_t size, bool torus, Span parts[2]) {
    int64_t start = span.start - HALO_DEPTH, end = span.end + HALO_DEPTH;
    parts[0] = (Span){max64(start, 0), min64(end, size)};
    if (!torus || (start >= 0 && end <= size)) return 1;
    parts[1] = start < 0 ? (Span){max64(start + size, 0), size}
                         : (Span){0, min64(end - size, size)};
    return 2;
}

static void activate_rectangle(const Shape *shape, BlockMask *active, Span columns, Span rows) {
    int64_t last_strip = (columns.end - 1) / STRIP_COLUMNS;
    for (int64_t top = rows.start, bottom; top < rows.end; top = bottom) {
        bottom = min64(rows.end, (top / PANEL_ROWS + 1) * PANEL_ROWS);
        uint64_t bits = block_bits(top, bottom);
        for (int64_t strip = columns.start / STRIP_COLUMNS; strip <= last_strip; strip++) {
            BlockMask *panel = &active[panel_index(shape, strip, top)];
            if (bits & ~*panel) *panel |= bits; /* reading first avoids most atomic writes */
        }
    }
}

void activate_around(const Shape *shape, BlockMask *active, int64_t left, int64_t right,
                     int64_t top, int64_t bottom) {
    Span columns[2], rows[2];
    int across = widen((Span){left, right}, shape->width, shape->torus, columns);
    int down = widen((Span){top, bottom}, shape->height, shape->torus, rows);
    for (int i = 0; i < across; i++)
        for (int j = 0; j < down; j++) activate_rectangle(shape, active, columns[i], rows[j]);
}

void activate_around_all(const Shape *shape, BlockMask *active, const BlockMask *blocks) {
    for (RunIterator iter = {0}; next_run(shape, blocks, &iter);) {
        int64_t left = (int64_t)iter.run.strip * STRIP_COLUMNS;
        activate_around(shape, active, left, left + strip_columns(shape, iter.run.strip),
                        iter.run.top, iter.run.top + iter.run.rows);
    }
}

void record_tile(const Shape *shape, BlockMask *active, BlockMask *occupied, Tile tile,
                 const uint64_t *changes, const uint64_t *cells) {
    int64_t blocks = block_count(tile), origin = (int64_t)tile.strip * STRIP_COLUMNS - HALO_DEPTH;
    uint64_t live = 0;
    for (int i = 0; i < blocks; i++) live |= (uint64_t)(cells[i] != 0) << i;
    BlockMask *panel = &occupied[panel_index(shape, tile.strip, tile.top)];
    uint64_t flips = (*panel ^ live << tile.top % PANEL_ROWS / BLOCK_ROWS) &
                     block_bits(tile.top, tile.top + tile.rows);
    if (flips) *panel ^= flips;

    /* Activate the surroundings of each run of changed blocks. */
    for (int first = 0, end = 0; first < blocks; first = ++end) {
        uint64_t bits = 0;
        while (end < blocks && changes[end]) bits |= changes[end++];
        if (bits)
            activate_around(shape, active, origin + ROW_WORDS * __builtin_ctzll(bits),
                            origin + ROW_WORDS * (64 - __builtin_clzll(bits)),
                            tile.top + first * BLOCK_ROWS,
                            tile.top + min64(end * BLOCK_ROWS, tile.rows));
    }
}

void plan_tiles(Plan *plan, const Shape *shape, BlockMask *active) {
    plan->count = plan->blocks = 0;
    for (RunIterator iter = {0}; next_run(shape, active, &iter);) {
        atomic_store_explicit(&active[iter.panels_seen - 1], 0, memory_order_relaxed);
        plan->tiles[plan->count++] = iter.run;
        plan->blocks += block_count(iter.run);
    }
}

/* Return a tile's relative cost. The tiles that share a vector take as long as the tallest of
 * them, and longer if any is at an edge of the grid. */
static int64_t cost_of(const Shape *shape, Tile tile) {
    return 2 * block_count(tile) - !strip_at_edge(shape, tile.strip);
}

/* Counting-sort the tiles, so that tiles of similar cost share a vector. The sort is stable, so
 * neighbouring tiles stay together and find each other's rows in the cache. */
static void sort_by_descending_cost(const Shape *shape, const Tile *tiles, int64_t count,
                                    int64_t max_blocks, Tile *sorted) {
    int64_t position[2 * PANEL_BLOCKS + 1];
    memset(position, 0, (size_t)(2 * max_blocks + 1) * sizeof *position);
    for (int64_t i = 0; i < count; i++) position[cost_of(shape, tiles[i]) - 1]++;
    for (int64_t cost = 2 * max_blocks; cost > 0; cost--) position[cost - 1] += position[cost];
    for (int64_t i = 0; i < count; i++) sorted[position[cost_of(shape, tiles[i])]++] = tiles[i];
}

/* Return the tile height, in blocks, that steps the fewest rows in all. With few tiles, a
 * half-empty last batch costs more than the extra halos of shorter tiles. */
static int64_t best_height(const Plan *plan, int64_t max_blocks, int lanes) {
    int64_t best = max_blocks, min_rows = INT64_MAX;
    for (int64_t blocks = INT64_C(1) << (63 - __builtin_clzll(max_blocks));
         blocks >= MIN_TUNED_BLOCKS; blocks /= 2) {
        int64_t pieces = 0;
        for (int64_t i = 0; i < plan->count; i++)
            pieces += divide_up(block_count(plan->tiles[i]), blocks);
        int64_t rows = divide_up(pieces, lanes) * (blocks * BLOCK_ROWS + 2 * HALO_DEPTH);
        if (rows < min_rows) {
            best = blocks;
            min_rows = rows;
        }
    }
    return best;
}

void split_tiles(Plan *plan, const Shape *shape, int64_t wanted, int lanes) {
    int64_t blocks = min64(divide_up(plan->blocks, wanted), PANEL_BLOCKS);
    if (blocks > 4 * MIN_TUNED_BLOCKS && plan->count < FEW_BATCHES * lanes)
        blocks = best_height(plan, blocks, lanes);
    int32_t tallest = (int32_t)blocks * BLOCK_ROWS;
    int64_t count = 0;
    for (int64_t i = 0; i < plan->count; i++)
        for (Tile rest = plan->tiles[i]; rest.rows > 0; rest.top += tallest, rest.rows -= tallest)
            plan->spare[count++] = (Tile){rest.strip, rest.top, (int32_t)min64(rest.rows, tallest)};
    plan->count = count;
    sort_by_descending_cost(shape, plan->spare, count, blocks, plan->tiles);
}
