/* The memory layout of a board, which holds one generation of the grid at one bit per cell.
 *
 * The grid is divided into vertical strips. One row of a strip is four words, with the columns
 * interleaved: column c is in word c % 4. A cell's left and right neighbours are therefore the
 * same bit of the adjacent words, and only the first and the last word ever need a shift.
 *
 * The lowest and highest HALO_BITS of each word are zero in memory. The kernel fills this halo
 * from the neighbouring strips, and can then advance HALO_DEPTH generations without reading
 * anything else. A strip together with its halo is called a window. */
#ifndef LIFE_LAYOUT_H
#define LIFE_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ROW_WORDS = 4,
    HALO_BITS = 3,
    INTERIOR_BITS = 64 - 2 * HALO_BITS,
    /* The halo's width in cells, and the most generations in one pass over the board. It is 12,
     * so that oscillators of period 1, 2, 3, 4 and 6 look unchanged after a pass and are
     * skipped. */
    HALO_DEPTH = ROW_WORDS * HALO_BITS,
    STRIP_COLUMNS = ROW_WORDS * INTERIOR_BITS,
    WINDOW_COLUMNS = ROW_WORDS * 64, /* a strip with its halo */
    BLOCK_ROWS = 16,                 /* a block, one strip wide, is either stepped or skipped */
    PANEL_BLOCKS = 64,               /* a panel is the blocks in one word of a bit set */
    PANEL_ROWS = PANEL_BLOCKS * BLOCK_ROWS,
    SLICE_ROWS = 4 * BLOCK_ROWS, /* the rows that the kernel steps at one time */
    WINDOW_ROWS = SLICE_ROWS + 2 * HALO_DEPTH,
    MAX_LINE_WORDS = 16, /* the most words in a row of a small grid (bands.h) */
};

/* One row of one strip. */
typedef struct {
    _Alignas(32) uint64_t word[ROW_WORDS];
} Row;

/* A grid's size in cells, in strips across and in panels down, and its boundary. */
typedef struct {
    int64_t width, height, strips, panels_down;
    bool torus;
} Shape;

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t wrap(int64_t a, int64_t size) { return (a % size + size) % size; }

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

/* Apply one round of a multiplicative hash. */
static inline uint64_t hash_mix(uint64_t x) {
    x *= GOLDEN_RATIO;
    return x << 31 | x >> 33;
}

/* Return the smallest power of two of words that holds a row of the whole grid. */
static inline int line_words(const Shape *shape) {
    int words = 1;
    while (64 * words < shape->width) words *= 2;
    return words;
}

/* Return the index on a board of row `y` of a strip. Each strip has HALO_DEPTH rows of padding
 * above and below, which are zero for dead edges and copy the opposite side for a torus. */
static inline int64_t row_index(const Shape *shape, int64_t strip, int64_t y) {
    return strip * (shape->height + 2 * HALO_DEPTH) + HALO_DEPTH + y;
}

/* Return the number of Rows in a board, with slack so that a tile's last slice can be read in
 * full. */
static inline size_t board_rows(const Shape *shape) {
    return (size_t)row_index(shape, shape->strips, SLICE_ROWS + HALO_DEPTH);
}

static inline int64_t strip_columns(const Shape *shape, int64_t strip) {
    return min64(STRIP_COLUMNS, shape->width - strip * STRIP_COLUMNS);
}

/* Return the mask, within word `word` of a row, of the window's columns in [first, end). */
static inline uint64_t column_bits(int word, int64_t first, int64_t end) {
    int64_t low = divide_up(first - word, ROW_WORDS), high = divide_up(end - word, ROW_WORDS);
    return high > low ? ~UINT64_C(0) >> (64 - (high - low)) << low : 0;
}

/* Return the OR of the rows in [first, end), which marks the columns that have a live cell. */
static inline Row merge_rows(const Row *rows, int64_t first, int64_t end) {
    Row merged = {{0}};
    for (int64_t y = first; y < end; y++)
        for (int i = 0; i < ROW_WORDS; i++) merged.word[i] |= rows[y].word[i];
    return merged;
}

static inline bool any_live(const Row *rows, int64_t first, int64_t end) {
    Row merged = merge_rows(rows, first, end);
    return merged.word[0] | merged.word[1] | merged.word[2] | merged.word[3];
}

/* Convert one row of a strip from or to packed bytes, whose lowest bit is the leftmost cell. */
void row_from_bytes(Row *row, const uint8_t *bytes, int64_t columns);
void row_to_bytes(const Row *row, uint8_t *bytes, int64_t columns);

/* Fill the padding rows of a torus from the opposite side of the grid. */
void wrap_rows(const Shape *shape, Row *board);

/* Whether a strip's window reaches past the left or the right edge of the grid. */
static inline bool strip_at_edge(const Shape *shape, int64_t strip) {
    return strip == 0 || (strip + 1) * STRIP_COLUMNS + HALO_DEPTH > shape->width;
}

/* Copy rows of a strip into `copy`, and add the halo columns that wrap round a torus. */
void wrap_columns(const Shape *shape, const Row *board, int64_t strip, int64_t top,
                  int64_t rows, Row *copy);

#endif
