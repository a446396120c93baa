/* Patches: small rectangles of a field's cells, which can be found, copied, erased and redrawn. */
#ifndef LIFE_PATCH_H
#define LIFE_PATCH_H

#include "field.h"

/* The longest side of a patch. With a border of one cell, a patch spans at most two strips. */
enum { MAX_SIDE = INTERIOR_COLUMNS - 2 };

/* The cells in a box. Bit 0 of a row is the box's left column. */
typedef struct {
    Box box;
    uint64_t rows[MAX_SIDE];
} Patch;

static inline int width_of(Box box) { return box.right - box.left; }
static inline int height_of(Box box) { return box.bottom - box.top; }

static inline bool fits_in_square(Box box, int side) {
    return width_of(box) <= side && height_of(box) <= side;
}

static inline uint64_t low_bits(int count) { return ~UINT64_C(0) >> (64 - count); }

/* Read at least INTERIOR_COLUMNS cells of row `y`, starting at column `x`. */
static inline uint64_t row_at(const Cells *cells, int x, int y) {
    int strip = x / INTERIOR_COLUMNS, skipped = x % INTERIOR_COLUMNS;
    return cells->rows[strip][y] >> HALO >> skipped |
        cells->rows[strip + 1][y] >> HALO << (INTERIOR_COLUMNS - skipped);
}

/* XOR up to INTERIOR_COLUMNS cells into row `y`, starting at column `x`. */
static inline void xor_row(Cells *cells, int x, int y, uint64_t row) {
    int strip = x / INTERIOR_COLUMNS, skipped = x % INTERIOR_COLUMNS;
    cells->rows[strip][y] ^= row << skipped << HALO & INTERIOR_MASK;
    cells->rows[strip + 1][y] ^= row >> (INTERIOR_COLUMNS - skipped) << HALO;
}

static inline void read_patch(const Cells *cells, Box box, Patch *patch) {
    patch->box = box;
    for (int y = box.top; y < box.bottom; y++)
        patch->rows[y - box.top] = row_at(cells, box.left, y) & low_bits(width_of(box));
}

/* XOR a patch into the cells. This erases a patch that is present, and draws one that is absent. */
static inline void xor_patch(Cells *cells, const Patch *patch) {
    for (int y = patch->box.top; y < patch->box.bottom; y++)
        xor_row(cells, patch->box.left, y, patch->rows[y - patch->box.top]);
}

/* Return the bounding box of the columns and rows of `area` that two non-zero masks select. */
static inline Box box_of_bits(Box area, uint64_t columns, uint64_t rows) {
    return (Box){area.left + lowest_bit(columns), area.top + lowest_bit(rows),
                 area.left + bit_length(columns), area.top + bit_length(rows)};
}

/* Store the live part of `rows`, which cover `area`, as a patch. Returns false if no cell is
 * live. */
static inline bool crop(const uint64_t *rows, Box area, Patch *patch) {
    uint64_t live_columns = 0, live_rows = 0;
    for (int y = height_of(area) - 1; y >= 0; y--) {
        live_columns |= rows[y];
        live_rows = 2 * live_rows + !!rows[y];
    }
    if (!live_rows) return false;
    patch->box = box_of_bits(area, live_columns, live_rows);
    for (int y = 0; y < height_of(patch->box); y++)
        patch->rows[y] = rows[lowest_bit(live_rows) + y] >> lowest_bit(live_columns);
    return true;
}

/* Reduce a patch to the connected component of its first live cell, by flood fill. */
static inline void keep_first_piece(Patch *patch) {
    uint64_t reached[MAX_SIDE + 2], *piece = reached + 1;
    for (int y = -1; y <= height_of(patch->box); y++)
        piece[y] = y ? 0 : patch->rows[0] & -patch->rows[0];
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int y = 0; y < height_of(patch->box); y++) {
            uint64_t around = piece[y - 1] | piece[y] | piece[y + 1];
            uint64_t row = (around << 1 | around | around >> 1) & patch->rows[y];
            has_grown |= row != piece[y];
            piece[y] = row;
        }
    }
    crop(piece, patch->box, patch);
}

/* Return the bounding box of the live cells in `area`, which is at most INTERIOR_COLUMNS wide
 * and 64 high. */
static inline Box live_bounds(const Cells *cells, Box area) {
    uint64_t columns = 0, rows = 0, mask = low_bits(width_of(area));
    for (int y = area.bottom - 1; y >= area.top; y--) {
        uint64_t row = row_at(cells, area.left, y) & mask;
        columns |= row;
        rows = 2 * rows + !!row;
    }
    return rows ? box_of_bits(area, columns, rows) : (Box){0};
}

/* Grow a box over nearby live cells until a border of `gap` dead cells surrounds it, or until a
 * side exceeds `side`. */
static inline Box cluster_at(const Cells *cells, Box box, int gap, int side) {
    for (;;) {
        Box live = live_bounds(cells, grown(box, gap));
        bool is_inside = live.left >= box.left && live.top >= box.top && live.right <= box.right &&
            live.bottom <= box.bottom;
        if (is_empty_box(live) || is_inside || !fits_in_square(live, side)) return live;
        box = live;
    }
}

#endif
