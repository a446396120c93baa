/* What the engine asks of a kernel, whichever instruction set it was compiled for. */
#ifndef LIFE_PASS_H
#define LIFE_PASS_H

#include "history.h"
#include "pool.h"
#include "tiles.h"

enum { TERMS = 9, SHAPES = 6 }; /* see adder.h and isotropic.h */

/* The gates that play a rule. Most that only count have no use for the last term. */
typedef enum { CONWAY, FEWER_TERMS, ANY_COUNTS, ISOTROPIC } Circuit;

typedef struct {
    unsigned birth, survival; /* bit n stands for n neighbours, in a rule that only counts */
    Circuit circuit;
    bool births_from_nothing;
    uint16_t terms[TERMS], corner_terms[SHAPES][8];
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

/* Rows of 64 cells, one below another, in quads of four. Both arrays have MAX_LANES items to spare.
 * For up to four generations, `scratch` holds twice the quads and COLUMN_SPARE more, aligned to 64. */
enum { MAX_LANES = 8, COLUMN_SPARE = 5 * MAX_LANES };
typedef struct {
    int64_t count;
    Row *quads;
    uint64_t *changes; /* for each quad, the columns in which it ends otherwise than it began */
    Row *scratch;
} Column;

typedef enum { NO_MEMORY = -1, NOT_CELLS, DONE } Status; /* a byte that is neither 0 nor 1 is no cell */

/* Arrays with a byte for each cell, of a shape that can be played whole. */
typedef struct {
    Shape shape;
    const Rule *rule;
    const uint8_t *cells;
    uint8_t *result;
    int64_t generations;
} Arrays;

/* The period is 0 for a grid that played all its generations, and UNKNOWN_PERIOD if two checksums clashed. */
enum { UNKNOWN_PERIOD = -1 };
typedef struct {
    int64_t generation, period;
} End;

/* How many grids the arrays hold, and what ends each one early. */
typedef enum { NOTHING, STILL, REPEATING } Until;
typedef struct {
    int64_t count;
    Until until; /* if REPEATING, for at most LONGEST_HISTORY generations */
    End *ends;
} Stack;

typedef struct {
    const char *name;
    int lanes;
    bool (*runs_here)(void);
    Work *play; /* job n plays `lanes` tiles, from tile n * lanes on */
    int64_t (*count)(const Row *rows, int64_t height);
    bool (*play_leaves)(const Leaf *const quarters[4], int generations, const Rule *rule, Leaf *centre);
    void (*play_column)(Column *column, const Rule *rule, int generations);
    /* In place. With a history, it stops at a checksum that was seen before. Returns how many it played. */
    int64_t (*play_whole)(Pass *pass, int64_t generations, History *history);
    /* Returns whether every cell was 0 or 1. */
    bool (*play_bytes)(const Shape *shape, const Rule *rule, const uint8_t *cells, const uint8_t *empty_row, uint8_t *result);
    /* Each of `frames` and `populations` gets every generation after the first, unless it is NULL. */
    Status (*play_array)(const Arrays *job, uint8_t *frames, int64_t *populations);
    Status (*play_stack)(const Arrays *job, const Stack *stack);
} Kernel;

/* Enough for the Scratch in kernel.h, and to align it. */
enum { SCRATCH_BYTES_A_LANE = 1 << 13 };
static inline size_t scratch_bytes(const Kernel *kernel) { return (size_t)kernel->lanes * SCRATCH_BYTES_A_LANE; }

/* The kernels that were built, fastest first, ending with NULL. */
extern const Kernel *const KERNELS[];

#endif
