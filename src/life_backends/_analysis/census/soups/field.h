/* The space in which one soup is played. Only what has lately changed is awake.
 *
 * It is cut into vertical strips, of which a row is one word. A block is four such rows, and a tile
 * is 64 blocks of one strip. The lowest and highest RIM bits of a word are zero in memory. A pass
 * fills them from the strips beside it, and can then play RIM generations. */
#ifndef LIFE_FIELD_H
#define LIFE_FIELD_H

#include "pass.h"

enum {
    RIM = WORDS, /* 4, so that the periods 1, 2 and 4 can sleep */
    OWN_COLUMNS = 64 - 2 * RIM,
    TILE_BLOCKS = 64,
    STRIPS = 47,
    STRIP_TILES = 11, /* odd, so that a soup begins in the middle of one */
    TILES = STRIPS * STRIP_TILES,
    STRIP_BLOCKS = STRIP_TILES * TILE_BLOCKS,
    FIELD_WIDTH = STRIPS * OWN_COLUMNS,
    FIELD_HEIGHT = STRIP_BLOCKS * RIM,
    MAX_PLAYED = 4096, /* blocks in a pass */
};

typedef union {
    uint64_t rows[STRIPS][FIELD_HEIGHT];
    Row blocks[TILES * TILE_BLOCKS];
} Cells;

/* `right` and `bottom` lie just outside it. */
typedef struct {
    int left, top, right, bottom;
} Box;

/* Some of the blocks: a bit for each, and a list of the tiles that have any. */
typedef struct {
    uint64_t bits[TILES];
    int count, tiles[TILES + 1];
} BlockSet;

/* Blocks of one tile that follow each other. */
typedef struct {
    int first, length;
    int place; /* of the first one in the column */
} Run;

typedef struct {
    Cells cells;
    BlockSet awake, used;
    bool is_outgrown, is_crowded; /* with either, it can be played no further */
    const Kernel *kernel;
    Rule rule;
    /* The last pass. In the column, each run has one more block above it and one below. */
    int run_count;
    Run runs[MAX_PLAYED];
    Column column;
} Field;

static const uint64_t OWN_BITS_OF_A_ROW = ~UINT64_C(0) << 2 * RIM >> RIM;

static inline int lowest_bit(uint64_t bits) { return __builtin_ctzll(bits); }
static inline int bit_length(uint64_t bits) { return 64 - __builtin_clzll(bits); }
static inline bool is_nowhere(Box box) { return box.left >= box.right; }
static inline Box grown(Box box, int by) { return (Box){box.left - by, box.top - by, box.right + by, box.bottom + by}; }

/* The lowest of these bits of a block, from its first row to its last. */
static inline Box spot_in(int block, uint64_t columns) {
    int x = block / STRIP_BLOCKS * OWN_COLUMNS + lowest_bit(columns) - RIM, y = block % STRIP_BLOCKS * RIM;
    return (Box){x, y, x + 1, y + RIM};
}

#define EACH_BLOCK(block, set) \
    for (int index = 0; index < (set).count; index++) \
        for (uint64_t bits = (set).bits[(set).tiles[index]], block; \
             bits && (block = (uint64_t)((set).tiles[index] * TILE_BLOCKS + lowest_bit(bits)), true); bits &= bits - 1)

#define EACH_RUN(run, field) \
    for (const Run *run = (field)->runs; run < (field)->runs + (field)->run_count; run++)

static inline uint64_t columns_of(const Row *block) { return block->word[0] | block->word[1] | block->word[2] | block->word[3]; }

/* field.c: playing. A pass may have other generations than the last only after wake_all(). */
void clear_field(Field *field);
void wake_box(Field *field, Box box);
void wake_all(Field *field);
void play_pass(Field *field, int generations);
/* Adds to `marks` what the awake blocks would become under this rule. */
void mark_next(Field *field, const Rule *rule, Cells *marks);

#endif
