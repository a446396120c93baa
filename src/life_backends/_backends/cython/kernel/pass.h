/* What the engine asks of a kernel, whichever instruction set it was compiled for. */
#ifndef LIFE_PASS_H
#define LIFE_PASS_H

#include "history.h"
#include "pool.h"
#include "tiles.h"

enum { TERMS = 9 }; /* see any_rule in adder.h */

/* The gates that play a rule. Most rules have no use for the last term. */
typedef enum { CONWAY, FEWER_TERMS, ANY_RULE } Circuit;

typedef struct {
    unsigned birth, survival; /* bit n stands for n neighbours */
    Circuit circuit;
    bool births_from_nothing;
    uint8_t terms[TERMS];
} Rule;

/* Up to DEPTH generations of every tile of a plan, from one board into the other. */
typedef struct {
    Shape shape;
    Rule rule;
    Plan plan;
    Row *now, *next;
    Blocks *awake, *occupied;
    int generations;
    bool dry_run; /* write nothing; only set `changed` if anything would change */
    bool changed;
} Pass;

/* The smallest square that HashLife keeps. Column x of a row is its bit x.
 * A wall is a whole row or column in which no cell is ever born: the outside of a dead edge. */
enum { LEAF_SIDE = 32 };
typedef struct {
    uint32_t rows[LEAF_SIDE];
    uint32_t wall_columns, wall_rows;
} Leaf;

typedef struct {
    const char *name;
    int lanes;
    bool (*runs_here)(void);
    Work *play; /* job n plays `lanes` tiles, from tile n * lanes on */
    int64_t (*count)(const Row *rows, int64_t height);
    bool (*play_leaves)(const Leaf *const quarters[4], int generations, const Rule *rule, Leaf *centre);
    /* In place. With a history, it stops at a checksum that was seen before. Returns how many it played. */
    int64_t (*play_whole)(Pass *pass, int64_t generations, History *history);
    /* Returns whether every cell was 0 or 1. */
    bool (*play_bytes)(const Shape *shape, const Rule *rule, const uint8_t *cells, const uint8_t *empty_row, uint8_t *result);
} Kernel;

/* Enough for the Scratch in kernel.h, and to align it. */
enum { SCRATCH_BYTES_A_LANE = 1 << 13 };
static inline size_t scratch_bytes(const Kernel *kernel) { return (size_t)kernel->lanes * SCRATCH_BYTES_A_LANE; }

/* The kernels that were built, fastest first, ending with NULL. */
extern const Kernel *const KERNELS[];

#endif
