/* Which parts of the grid need work.
 *
 * If nothing within DEPTH cells of a block changed over the last pass, the next
 * pass would repeat it exactly, so the block sleeps. The blocks that are awake
 * are joined into vertical runs, called tiles, for the kernel.
 */
#ifndef LIFE_TILES_H
#define LIFE_TILES_H

#include <stdatomic.h>

#include "layout.h"

/* A set of blocks is an array of these, one for each panel, with a bit for each block. */
typedef _Atomic uint64_t Blocks;

typedef struct {
    int32_t strip, top, rows;
} Tile;

static inline int64_t block_count(Tile tile) { return divide_up(tile.rows, BLOCK_ROWS); }

static inline int64_t panel_count(const Shape *shape) { return shape->strips * shape->panels_down; }

static inline int64_t panel_index(const Shape *shape, int64_t strip, int64_t y) {
    return y / PANEL_ROWS * shape->strips + strip;
}

/* The bits of one panel for the rows from `top` to before `bottom`, which lie within it. */
static inline uint64_t block_bits(int64_t top, int64_t bottom) {
    int first = top % PANEL_ROWS / BLOCK_ROWS, last = (bottom - 1) % PANEL_ROWS / BLOCK_ROWS;
    return (UINT64_C(2) << last) - (UINT64_C(1) << first);
}

/* The rows that the lowest run of set bits stands for; the run is removed from `bits`. */
static inline Tile take_run(const Shape *shape, int64_t panel, uint64_t *bits) {
    uint64_t run = *bits & ~(*bits + (*bits & -*bits)); /* adding its lowest bit clears the run */
    int first = __builtin_ctzll(run), count = 64 - __builtin_clzll(run) - first;
    *bits ^= run;
    int64_t top = panel / shape->strips * PANEL_ROWS + first * BLOCK_ROWS;
    return (Tile){(int32_t)(panel % shape->strips), (int32_t)top,
                  (int32_t)smaller(count * BLOCK_ROWS, shape->height - top)};
}

/* A walk over a set of blocks:  for (Walk walk = {0}; next_run(shape, blocks, &walk);) ... */
typedef struct {
    int64_t panels_seen;
    uint64_t bits;
    Tile run;
} Walk;

static inline bool next_run(const Shape *shape, const Blocks *blocks, Walk *walk) {
    for (int64_t panels = panel_count(shape); !walk->bits; walk->bits = blocks[walk->panels_seen++])
        if (walk->panels_seen == panels) return false;
    walk->run = take_run(shape, walk->panels_seen - 1, &walk->bits);
    return true;
}

/* Add every block within DEPTH cells of a rectangle. Threads may call this together. */
void wake_around(const Shape *shape, Blocks *awake, int64_t left, int64_t right, int64_t top,
                 int64_t bottom);
void wake_around_all(const Shape *shape, Blocks *awake, const Blocks *blocks);

/* Note what a pass did to a tile. For each of its blocks, `changes` is the OR of all
 * the words that differ, and `cells` is the OR of all the new words. */
void record_tile(const Shape *shape, Blocks *awake, Blocks *occupied, Tile tile,
                 const uint64_t *changes, const uint64_t *cells);

/* The work of one pass. Both arrays have room for one tile per block. */
typedef struct {
    Tile *tiles, *spare;
    int64_t count, blocks;
} Plan;

/* Empty `awake` into the plan. */
void plan_tiles(Plan *plan, const Shape *shape, Blocks *awake);
/* Cut the tiles finely enough to give about `wanted` of them, and put alike ones together.
 * `lanes` is how many are played at one time, by all the threads. */
void cut_tiles(Plan *plan, const Shape *shape, int64_t wanted, int lanes);

#endif
