/* Tracking of the active parts of the grid, so that the rest can be skipped.
 *
 * A block is BLOCK_ROWS rows of one strip. If nothing within HALO_DEPTH cells of a block changed
 * during the last pass, the next pass would give the same cells again, so the block is inactive.
 * Vertical runs of active blocks are joined into tiles, which are the kernel's unit of work. */
#ifndef LIFE_TILES_H
#define LIFE_TILES_H

#include <stdatomic.h>

#include "layout.h"

/* One bit for each block of a panel. A set of blocks is an array with one mask for each panel. */
typedef _Atomic uint64_t BlockMask;

/* Consecutive rows of one strip, within one panel. */
typedef struct {
    int32_t strip, top, rows;
} Tile;

static inline int64_t block_count(Tile tile) { return divide_up(tile.rows, BLOCK_ROWS); }

static inline int64_t panel_count(const Shape *shape) { return shape->strips * shape->panels_down; }

static inline int64_t panel_index(const Shape *shape, int64_t strip, int64_t y) {
    return y / PANEL_ROWS * shape->strips + strip;
}

/* Return the mask of the blocks that cover the rows in [top, bottom), which must lie in one
 * panel. */
static inline uint64_t block_bits(int64_t top, int64_t bottom) {
    int first = top % PANEL_ROWS / BLOCK_ROWS, last = (bottom - 1) % PANEL_ROWS / BLOCK_ROWS;
    return (UINT64_C(2) << last) - (UINT64_C(1) << first);
}

/* Remove the lowest run of set bits from `bits`, and return the tile that the run covers. */
static inline Tile take_run(const Shape *shape, int64_t panel, uint64_t *bits) {
    uint64_t run = *bits & ~(*bits + (*bits & -*bits)); /* adding its lowest bit clears the run */
    int first = __builtin_ctzll(run), count = 64 - __builtin_clzll(run) - first;
    *bits ^= run;
    int64_t top = panel / shape->strips * PANEL_ROWS + first * BLOCK_ROWS;
    return (Tile){(int32_t)(panel % shape->strips), (int32_t)top,
                  (int32_t)min64(count * BLOCK_ROWS, shape->height - top)};
}

/* An iterator over the vertical runs in a set of blocks:
 *
 *     for (RunIterator iter = {0}; next_run(shape, blocks, &iter);) use(iter.run); */
typedef struct {
    int64_t panels_seen;
    uint64_t bits;
    Tile run;
} RunIterator;

static inline bool next_run(const Shape *shape, const BlockMask *blocks, RunIterator *iter) {
    for (int64_t panels = panel_count(shape); !iter->bits; iter->bits = blocks[iter->panels_seen++])
        if (iter->panels_seen == panels) return false;
    iter->run = take_run(shape, iter->panels_seen - 1, &iter->bits);
    return true;
}

/* Add to `active` every block within HALO_DEPTH cells of a rectangle. Thread-safe. */
void activate_around(const Shape *shape, BlockMask *active, int64_t left, int64_t right,
                     int64_t top, int64_t bottom);

/* Add to `active` every block within HALO_DEPTH cells of any of `blocks`. */
void activate_around_all(const Shape *shape, BlockMask *active, const BlockMask *blocks);

/* Update the sets of active and of occupied (possibly non-empty) blocks after a tile was
 * stepped. For each block of the tile, `changes` is the OR of the changed bits of all its words,
 * and `cells` is the OR of all its new words. */
void record_tile(const Shape *shape, BlockMask *active, BlockMask *occupied, Tile tile,
                 const uint64_t *changes, const uint64_t *cells);

/* The tiles to step in one pass. Both arrays have room for one tile per block. */
typedef struct {
    Tile *tiles, *spare;
    int64_t count, blocks;
} Plan;

/* Make a tile of each run of active blocks, and clear `active`. */
void plan_tiles(Plan *plan, const Shape *shape, BlockMask *active);

/* Split the plan into about `wanted` tiles or more, and sort them by cost. `lanes` is the number
 * of tiles that all the threads together step at one time. */
void split_tiles(Plan *plan, const Shape *shape, int64_t wanted, int lanes);

#endif
