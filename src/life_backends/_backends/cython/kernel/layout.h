/* Where a cell lives in memory.
 *
 * The grid is cut into vertical strips. One row of a strip is four words, and
 * its columns are dealt out to them in turn, like cards: column c is in word
 * c % 4. So a cell's left and right neighbours are the same bit of the words
 * beside its own, and only the first and the last word ever need a shift.
 *
 * The lowest and highest GHOST_BITS of each word are zero in memory. The kernel
 * fills them from the neighbouring strips, and can then play DEPTH generations
 * without looking outside.
 */
#ifndef LIFE_LAYOUT_H
#define LIFE_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    WORDS = 4,
    GHOST_BITS = 3,
    OWN_BITS = 64 - 2 * GHOST_BITS,
    DEPTH = WORDS * GHOST_BITS, /* 12, so that periods 1, 2, 3, 4 and 6 can sleep */
    STRIP_COLUMNS = WORDS * OWN_BITS,
    WINDOW_COLUMNS = WORDS * 64, /* a strip with its ghosts */
    BLOCK_ROWS = 16,             /* a block is the unit that sleeps */
    PANEL_BLOCKS = 64,           /* a panel is the most that one tile covers */
    PANEL_ROWS = PANEL_BLOCKS * BLOCK_ROWS,
    SLICE_ROWS = 4 * BLOCK_ROWS, /* what the kernel plays at one time */
    WINDOW_ROWS = SLICE_ROWS + 2 * DEPTH,
    MAX_WHOLE_WORDS = 16, /* in a row of a grid that is played whole */
};

typedef struct {
    _Alignas(32) uint64_t word[WORDS];
} Row;

typedef struct {
    int64_t width, height, strips, panels_down;
    bool torus;
} Shape;

static inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t wrap(int64_t a, int64_t size) { return (a % size + size) % size; }

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

/* One round of a hash. */
static inline uint64_t mix(uint64_t x) {
    x *= GOLDEN_RATIO;
    return x << 31 | x >> 33;
}

/* The least power of two of words that holds a whole row. */
static inline int whole_words(const Shape *shape) {
    int words = 1;
    while (64 * words < shape->width) words *= 2;
    return words;
}

/* Each strip has DEPTH rows of padding above and below: zero, or the far side of a torus. */
static inline int64_t row_index(const Shape *shape, int64_t strip, int64_t y) {
    return strip * (shape->height + 2 * DEPTH) + DEPTH + y;
}

/* The slack lets the last slice of a tile be read whole. */
static inline size_t board_rows(const Shape *shape) {
    return (size_t)row_index(shape, shape->strips, SLICE_ROWS + DEPTH);
}

static inline int64_t strip_columns(const Shape *shape, int64_t strip) {
    return smaller(STRIP_COLUMNS, shape->width - strip * STRIP_COLUMNS);
}

/* The bits of one word that hold the window's columns from `first` to before `end`. */
static inline uint64_t column_bits(int word, int64_t first, int64_t end) {
    int64_t low = divide_up(first - word, WORDS), high = divide_up(end - word, WORDS);
    return high > low ? ~UINT64_C(0) >> (64 - (high - low)) << low : 0;
}

/* The OR of the rows from `first` to before `end`: the columns in which they have a live cell. */
static inline Row merge_rows(const Row *rows, int64_t first, int64_t end) {
    Row merged = {{0}};
    for (int64_t y = first; y < end; y++)
        for (int i = 0; i < WORDS; i++) merged.word[i] |= rows[y].word[i];
    return merged;
}

static inline bool any_live(const Row *rows, int64_t first, int64_t end) {
    Row merged = merge_rows(rows, first, end);
    return merged.word[0] | merged.word[1] | merged.word[2] | merged.word[3];
}

/* Convert from and to plain packed bytes, lowest bit first. */
void row_from_bytes(Row *row, const uint8_t *bytes, int64_t columns);
void row_to_bytes(const Row *row, uint8_t *bytes, int64_t columns);

/* Fill the padding rows of a torus. */
void wrap_rows(const Shape *shape, Row *board);

/* Whether a strip's window reaches past the left or the right edge of the grid. */
static inline bool strip_at_edge(const Shape *shape, int64_t strip) {
    return strip == 0 || (strip + 1) * STRIP_COLUMNS + DEPTH > shape->width;
}

/* Copy rows of a strip, adding the columns that lie across the seam of a torus. */
void wrap_columns(const Shape *shape, const Row *board, int64_t strip, int64_t top,
                  int64_t rows, Row *copy);

#endif
