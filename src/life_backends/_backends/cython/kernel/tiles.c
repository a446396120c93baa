#include "tiles.h"

#include <string.h>

enum { FEW_BATCHES = 16, SHORTEST_WORTH_CHOOSING = 4 };

typedef struct {
    int64_t start, end;
} Span;

/* Widen a span by DEPTH. It is clipped at a dead edge, and may split in two on a torus. */
static int widen(Span span, int64_t size, bool torus, Span parts[2]) {
    int64_t start = span.start - DEPTH, end = span.end + DEPTH;
    parts[0] = (Span){larger(start, 0), smaller(end, size)};
    if (!torus || (start >= 0 && end <= size)) return 1;
    parts[1] = start < 0 ? (Span){larger(start + size, 0), size}
                         : (Span){0, smaller(end - size, size)};
    return 2;
}

static void wake(const Shape *shape, Blocks *awake, Span columns, Span rows) {
    int64_t last_strip = (columns.end - 1) / STRIP_COLUMNS;
    for (int64_t top = rows.start, bottom; top < rows.end; top = bottom) {
        bottom = smaller(rows.end, (top / PANEL_ROWS + 1) * PANEL_ROWS);
        uint64_t bits = block_bits(top, bottom);
        for (int64_t strip = columns.start / STRIP_COLUMNS; strip <= last_strip; strip++) {
            Blocks *panel = &awake[panel_index(shape, strip, top)];
            if (bits & ~*panel) *panel |= bits; /* looking first spares most atomic writes */
        }
    }
}

void wake_around(const Shape *shape, Blocks *awake, int64_t left, int64_t right, int64_t top,
                 int64_t bottom) {
    Span columns[2], rows[2];
    int across = widen((Span){left, right}, shape->width, shape->torus, columns);
    int down = widen((Span){top, bottom}, shape->height, shape->torus, rows);
    for (int i = 0; i < across; i++)
        for (int j = 0; j < down; j++) wake(shape, awake, columns[i], rows[j]);
}

void wake_around_all(const Shape *shape, Blocks *awake, const Blocks *blocks) {
    for (Walk walk = {0}; next_run(shape, blocks, &walk);) {
        int64_t left = (int64_t)walk.run.strip * STRIP_COLUMNS;
        wake_around(shape, awake, left, left + strip_columns(shape, walk.run.strip), walk.run.top,
                    walk.run.top + walk.run.rows);
    }
}

void record_tile(const Shape *shape, Blocks *awake, Blocks *occupied, Tile tile,
                 const uint64_t *changes, const uint64_t *cells) {
    int64_t blocks = block_count(tile), origin = (int64_t)tile.strip * STRIP_COLUMNS - DEPTH;
    uint64_t live = 0;
    for (int i = 0; i < blocks; i++) live |= (uint64_t)(cells[i] != 0) << i;
    Blocks *panel = &occupied[panel_index(shape, tile.strip, tile.top)];
    uint64_t flips = (*panel ^ live << tile.top % PANEL_ROWS / BLOCK_ROWS) &
                     block_bits(tile.top, tile.top + tile.rows);
    if (flips) *panel ^= flips;

    for (int first = 0, end = 0; first < blocks; first = ++end) {
        uint64_t bits = 0;
        while (end < blocks && changes[end]) bits |= changes[end++];
        if (bits)
            wake_around(shape, awake, origin + WORDS * __builtin_ctzll(bits),
                        origin + WORDS * (64 - __builtin_clzll(bits)), tile.top + first * BLOCK_ROWS,
                        tile.top + smaller(end * BLOCK_ROWS, tile.rows));
    }
}

void plan_tiles(Plan *plan, const Shape *shape, Blocks *awake) {
    plan->count = plan->blocks = 0;
    for (Walk walk = {0}; next_run(shape, awake, &walk);) {
        atomic_store_explicit(&awake[walk.panels_seen - 1], 0, memory_order_relaxed);
        plan->tiles[plan->count++] = walk.run;
        plan->blocks += block_count(walk.run);
    }
}

/* Tiles that share a vector take as long as the tallest, and longer if one is at an edge. */
static int64_t cost_of(const Shape *shape, Tile tile) { return 2 * block_count(tile) - !strip_at_edge(shape, tile.strip); }

/* So alike ones must be together. The sort is stable, which keeps neighbours in the cache for each other. */
static void sort_dearest_first(const Shape *shape, const Tile *tiles, int64_t count, int64_t most_blocks, Tile *sorted) {
    int64_t place[2 * PANEL_BLOCKS + 1];
    memset(place, 0, (size_t)(2 * most_blocks + 1) * sizeof *place);
    for (int64_t i = 0; i < count; i++) place[cost_of(shape, tiles[i]) - 1]++;
    for (int64_t cost = 2 * most_blocks; cost > 0; cost--) place[cost - 1] += place[cost];
    for (int64_t i = 0; i < count; i++) sorted[place[cost_of(shape, tiles[i])]++] = tiles[i];
}

/* With few tiles, a last batch that is half empty costs more than the margins of shorter ones. */
static int64_t best_height(const Plan *plan, int64_t most_blocks, int lanes) {
    int64_t best = most_blocks, least_rows = INT64_MAX;
    for (int64_t blocks = INT64_C(1) << (63 - __builtin_clzll(most_blocks)); blocks >= SHORTEST_WORTH_CHOOSING; blocks /= 2) {
        int64_t pieces = 0;
        for (int64_t i = 0; i < plan->count; i++) pieces += divide_up(block_count(plan->tiles[i]), blocks);
        int64_t rows = divide_up(pieces, lanes) * (blocks * BLOCK_ROWS + 2 * DEPTH);
        if (rows < least_rows) {
            best = blocks;
            least_rows = rows;
        }
    }
    return best;
}

void cut_tiles(Plan *plan, const Shape *shape, int64_t wanted, int lanes) {
    int64_t blocks = smaller(divide_up(plan->blocks, wanted), PANEL_BLOCKS);
    if (blocks > 4 * SHORTEST_WORTH_CHOOSING && plan->count < FEW_BATCHES * lanes) blocks = best_height(plan, blocks, lanes);
    int32_t tallest = (int32_t)blocks * BLOCK_ROWS;
    int64_t count = 0;
    for (int64_t i = 0; i < plan->count; i++)
        for (Tile rest = plan->tiles[i]; rest.rows > 0; rest.top += tallest, rest.rows -= tallest)
            plan->spare[count++] = (Tile){rest.strip, rest.top, (int32_t)smaller(rest.rows, tallest)};
    plan->count = count;
    sort_dearest_first(shape, plan->spare, count, blocks, plan->tiles);
}
