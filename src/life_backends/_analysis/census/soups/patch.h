/* Small rectangles of a field: finding them, taking them out and putting them back. */
#ifndef LIFE_PATCH_H
#define LIFE_PATCH_H

#include "field.h"

enum { MAX_SIDE = OWN_COLUMNS - 2 }; /* with a rim of one cell, it lies in at most two strips */

/* Bit 0 of a row is the box's left column. */
typedef struct {
    Box box;
    uint64_t rows[MAX_SIDE];
} Patch;

static inline int width_of(Box box) { return box.right - box.left; }
static inline int height_of(Box box) { return box.bottom - box.top; }
static inline bool fits(Box box, int side) { return width_of(box) <= side && height_of(box) <= side; }
static inline uint64_t low_bits(int count) { return ~UINT64_C(0) >> (64 - count); }

/* At least OWN_COLUMNS cells, from this one rightwards. */
static inline uint64_t row_at(const Cells *cells, int x, int y) {
    int strip = x / OWN_COLUMNS, skipped = x % OWN_COLUMNS;
    return cells->rows[strip][y] >> RIM >> skipped | cells->rows[strip + 1][y] >> RIM << (OWN_COLUMNS - skipped);
}

/* Flips these of the OWN_COLUMNS cells from this one rightwards. */
static inline void flip_row(Cells *cells, int x, int y, uint64_t row) {
    int strip = x / OWN_COLUMNS, skipped = x % OWN_COLUMNS;
    cells->rows[strip][y] ^= row << skipped << RIM & OWN_BITS_OF_A_ROW;
    cells->rows[strip + 1][y] ^= row >> (OWN_COLUMNS - skipped) << RIM;
}

static inline void read_patch(const Cells *cells, Box box, Patch *patch) {
    patch->box = box;
    for (int y = box.top; y < box.bottom; y++) patch->rows[y - box.top] = row_at(cells, box.left, y) & low_bits(width_of(box));
}

/* Takes it out if it is there, and puts it in if it is not. */
static inline void flip_patch(Cells *cells, const Patch *patch) {
    for (int y = patch->box.top; y < patch->box.bottom; y++) flip_row(cells, patch->box.left, y, patch->rows[y - patch->box.top]);
}

/* The part of an area that has these columns and rows. */
static inline Box box_of_bits(Box area, uint64_t columns, uint64_t rows) {
    return (Box){area.left + lowest_bit(columns), area.top + lowest_bit(rows), area.left + bit_length(columns), area.top + bit_length(rows)};
}

/* Makes a patch of the live part of an area's rows. Returns whether there is any. */
static inline bool crop(const uint64_t *rows, Box area, Patch *patch) {
    uint64_t live_columns = 0, live_rows = 0;
    for (int y = height_of(area) - 1; y >= 0; y--) {
        live_columns |= rows[y];
        live_rows = 2 * live_rows + !!rows[y];
    }
    if (!live_rows) return false;
    patch->box = box_of_bits(area, live_columns, live_rows);
    for (int y = 0; y < height_of(patch->box); y++) patch->rows[y] = rows[lowest_bit(live_rows) + y] >> lowest_bit(live_columns);
    return true;
}

/* Leaves only the cells that are joined to the first one. */
static inline void keep_first_piece(Patch *patch) {
    uint64_t reached[MAX_SIDE + 2], *piece = reached + 1;
    for (int y = -1; y <= height_of(patch->box); y++) piece[y] = y ? 0 : patch->rows[0] & -patch->rows[0];
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int y = 0; y < height_of(patch->box); y++) {
            uint64_t around = piece[y - 1] | piece[y] | piece[y + 1], row = (around << 1 | around | around >> 1) & patch->rows[y];
            has_grown |= row != piece[y];
            piece[y] = row;
        }
    }
    crop(piece, patch->box, patch);
}

/* The area is at most OWN_COLUMNS wide and 64 high. */
static inline Box live_within(const Cells *cells, Box area) {
    uint64_t columns = 0, rows = 0, mask = low_bits(width_of(area));
    for (int y = area.bottom - 1; y >= area.top; y--) {
        uint64_t row = row_at(cells, area.left, y) & mask;
        columns |= row;
        rows = 2 * rows + !!row;
    }
    return rows ? box_of_bits(area, columns, rows) : (Box){0};
}

/* Grows a box over the live cells near it, until `gap` dead ones surround it or it is longer than `side`. */
static inline Box cluster_at(const Cells *cells, Box box, int gap, int side) {
    for (;;) {
        Box live = live_within(cells, grown(box, gap));
        bool is_inside = live.left >= box.left && live.top >= box.top && live.right <= box.right && live.bottom <= box.bottom;
        if (is_nowhere(live) || is_inside || !fits(live, side)) return live;
        box = live;
    }
}

#endif
