/* The field: the bounded space in which the census runs one soup (a random starting pattern).
 * Only the blocks near a recent change are active, and the rest are skipped.
 *
 * The field is divided into vertical strips, whose rows are one word each. A block is four rows
 * of a strip, and a tile is 64 consecutive blocks. The lowest and highest HALO bits of a word
 * are zero in memory. A pass fills them from the neighbouring strips, and can then advance HALO
 * generations. */
#ifndef LIFE_FIELD_H
#define LIFE_FIELD_H

#include "kernel.h"

enum {
    /* The halo's width, the rows in a block, and the generations in a usual pass. It is 4, so
     * that oscillators of period 1, 2 and 4 look unchanged after a pass and are skipped. */
    HALO = ROW_WORDS,
    INTERIOR_COLUMNS = 64 - 2 * HALO,
    TILE_BLOCKS = 64,
    STRIPS = 47,
    STRIP_TILES = 11, /* odd, so that a soup starts in the middle of a tile */
    TILES = STRIPS * STRIP_TILES,
    STRIP_BLOCKS = STRIP_TILES * TILE_BLOCKS,
    FIELD_WIDTH = STRIPS * INTERIOR_COLUMNS,
    FIELD_HEIGHT = STRIP_BLOCKS * HALO,
    MAX_PASS_BLOCKS = 4096, /* the most blocks that one pass can step */
};

/* The cells of a field, indexed by strip and row, or by block. */
typedef union {
    uint64_t rows[STRIPS][FIELD_HEIGHT];
    Row blocks[TILES * TILE_BLOCKS];
} Cells;

/* A rectangle of cells. `right` and `bottom` are exclusive. */
typedef struct {
    int left, top, right, bottom;
} Box;

/* A set of blocks: a bit for each block, and a list of the tiles that have any bit set. */
typedef struct {
    uint64_t bits[TILES];
    int count, tiles[TILES + 1];
} BlockSet;

/* Consecutive blocks of one tile. */
typedef struct {
    int first, length;
    int offset; /* the index of the first block in Field.column */
} Run;

typedef struct {
    Cells cells;
    BlockSet active, used; /* the blocks to step next, and all that were ever active */
    /* The soup came near the field's edge, or has too many active blocks. Either ends the run. */
    bool is_too_large, is_too_active;
    const Kernel *kernel;
    Rule rule;
    /* The blocks of the last pass. In `column`, each run has a halo block above and below. */
    int run_count;
    Run runs[MAX_PASS_BLOCKS];
    Column column;
} Field;

static const uint64_t INTERIOR_MASK = ~UINT64_C(0) << 2 * HALO >> HALO;

static inline int lowest_bit(uint64_t bits) { return __builtin_ctzll(bits); }
static inline int bit_length(uint64_t bits) { return 64 - __builtin_clzll(bits); }
static inline bool is_empty_box(Box box) { return box.left >= box.right; }

static inline Box grown(Box box, int by) {
    return (Box){box.left - by, box.top - by, box.right + by, box.bottom + by};
}

/* Return the box, one cell wide and one block high, of the leftmost of a block's `columns`. */
static inline Box box_of_first_column(int block, uint64_t columns) {
    int x = block / STRIP_BLOCKS * INTERIOR_COLUMNS + lowest_bit(columns) - HALO;
    int y = block % STRIP_BLOCKS * HALO;
    return (Box){x, y, x + 1, y + HALO};
}

/* Loop over the index of each block in a BlockSet. */
#define FOR_EACH_BLOCK(block, set) \
    for (int index = 0; index < (set).count; index++) \
        for (uint64_t bits = (set).bits[(set).tiles[index]], block; \
             bits && \
             (block = (uint64_t)((set).tiles[index] * TILE_BLOCKS + lowest_bit(bits)), true); \
             bits &= bits - 1)

/* Loop over the runs of the last pass. */
#define FOR_EACH_RUN(run, field) \
    for (const Run *run = (field)->runs; run < (field)->runs + (field)->run_count; run++)

/* Return the mask of the columns in which a block has a live cell. */
static inline uint64_t columns_of(const Row *block) {
    return block->word[0] | block->word[1] | block->word[2] | block->word[3];
}

/* Empty the field for the next soup. */
void clear_field(Field *field);

/* Activate the blocks in and around a box whose cells were changed directly. */
void activate_box(Field *field, Box box);

/* Activate the blocks around every live cell. */
void activate_all(Field *field);

/* Advance the active blocks by up to HALO generations. Call activate_all() first if
 * `generations` differs from that of the previous pass. */
void run_pass(Field *field, int generations);

/* Step the active blocks once under `rule`, and OR the result into `output`. The field's cells
 * do not change. */
void accumulate_next(Field *field, const Rule *rule, Cells *output);

#endif
