/* Conversion between packed bytes and the interleaved rows of layout.h, and wrapping a torus. */
#include "layout.h"

#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "packed bytes are read as little-endian words"
#endif

/* Swap the bits under `mask` with the bits `distance` places above them. */
static inline uint64_t swap_bits(uint64_t x, uint64_t mask, int distance) {
    uint64_t different = (x ^ (x >> distance)) & mask;
    return x ^ different ^ (different << distance);
}

/* Move bit i to position i / 4 of the 16-bit field i % 4. deinterleave() reverses this. */
static inline uint64_t interleave(uint64_t x) {
    x = swap_bits(x, 0x0A0A0A0A0A0A0A0A, 3);
    x = swap_bits(x, 0x0000F0F00000F0F0, 12);
    x = swap_bits(x, 0x00CC00CC00CC00CC, 6);
    return swap_bits(x, 0x00000000FF00FF00, 24);
}

static inline uint64_t deinterleave(uint64_t x) {
    x = swap_bits(x, 0x00000000FF00FF00, 24);
    x = swap_bits(x, 0x00CC00CC00CC00CC, 6);
    x = swap_bits(x, 0x0000F0F00000F0F0, 12);
    return swap_bits(x, 0x0A0A0A0A0A0A0A0A, 3);
}

/* Transpose a 4x4 matrix of 16-bit fields: field j of word i becomes field i of word j. */
static inline void transpose_fields(const uint64_t in[ROW_WORDS], uint64_t out[ROW_WORDS]) {
    for (int i = 0; i < ROW_WORDS; i++) {
        out[i] = 0;
        for (int j = 0; j < ROW_WORDS; j++) out[i] |= (in[j] >> 16 * i & 0xFFFF) << 16 * j;
    }
}

/* Copy the bytes that hold `columns` cells. A full strip is the common case, and constant
 * lengths let its words stay in registers. */
static inline void copy_columns(void *to, const void *from, int64_t columns) {
    if (columns < STRIP_COLUMNS) memcpy(to, from, (size_t)divide_up(columns, 8));
    else
        for (int i = 0; i < STRIP_COLUMNS / 8; i += 8)
            memcpy((char *)to + i, (const char *)from + i, (size_t)min64(8, STRIP_COLUMNS / 8 - i));
}

void row_from_bytes(Row *row, const uint8_t *bytes, int64_t columns) {
    uint64_t plain[ROW_WORDS] = {0}, interleaved[ROW_WORDS];
    copy_columns(plain, bytes, columns);
    for (int i = 0; i < ROW_WORDS; i++) plain[i] = interleave(plain[i]);
    transpose_fields(plain, interleaved);
    for (int i = 0; i < ROW_WORDS; i++) row->word[i] = interleaved[i] << HALO_BITS;
}

void row_to_bytes(const Row *row, uint8_t *bytes, int64_t columns) {
    uint64_t interleaved[ROW_WORDS], plain[ROW_WORDS];
    for (int i = 0; i < ROW_WORDS; i++) interleaved[i] = row->word[i] >> HALO_BITS;
    transpose_fields(interleaved, plain);
    for (int i = 0; i < ROW_WORDS; i++) plain[i] = deinterleave(plain[i]);
    copy_columns(bytes, plain, columns);
}

void wrap_rows(const Shape *shape, Row *board) {
    for (int64_t i = 0; i < HALO_DEPTH; i++) {
        int64_t above = wrap(-1 - i, shape->height), below = wrap(i, shape->height);
        for (int64_t strip = 0; strip < shape->strips; strip++) {
            Row *rows = board + row_index(shape, strip, 0);
            rows[-1 - i] = rows[above];
            rows[shape->height + i] = rows[below];
        }
    }
}

/* OR `count` columns of `from`, starting at column `source`, into `to` at column `target`. */
static void add_columns(const Row *from, int64_t source, Row *to, int64_t target, int64_t count,
                        int64_t rows) {
    for (int64_t i = 0; i < min64(count, ROW_WORDS); i++) {
        int64_t from_word = (source + i) % ROW_WORDS, from_bit = (source + i) / ROW_WORDS;
        int64_t to_word = (target + i) % ROW_WORDS, to_bit = (target + i) / ROW_WORDS;
        uint64_t mask = (UINT64_C(1) << divide_up(count - i, ROW_WORDS)) - 1;
        for (int64_t y = 0; y < rows; y++)
            to[y].word[to_word] |= (from[y].word[from_word] >> from_bit & mask) << to_bit;
    }
}

void wrap_columns(const Shape *shape, const Row *board, int64_t strip, int64_t top,
                  int64_t rows, Row *copy) {
    memcpy(copy, board + row_index(shape, strip, top), (size_t)rows * sizeof(Row));
    int64_t origin = strip * STRIP_COLUMNS - HALO_DEPTH;
    int64_t outside[2][2] = {
        {origin, 0},
        {shape->width, min64(shape->width + HALO_DEPTH, origin + WINDOW_COLUMNS)},
    };
    /* A side comes in several pieces if the grid, or its last strip, is narrower than the halo. */
    for (int side = 0; side < 2; side++)
        for (int64_t x = outside[side][0], count; x < outside[side][1]; x += count) {
            int64_t source_strip = wrap(x, shape->width) / STRIP_COLUMNS;
            int64_t column = wrap(x, shape->width) % STRIP_COLUMNS;
            count = min64(outside[side][1] - x, strip_columns(shape, source_strip) - column);
            add_columns(board + row_index(shape, source_strip, top), HALO_DEPTH + column, copy,
                        x - origin, count, rows);
        }
}
