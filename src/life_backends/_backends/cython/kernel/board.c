/* Allocation of an engine, and the operations that read or write its cells without stepping.
 * They visit only occupied blocks, so empty space costs neither time nor resident memory. */
#define _DEFAULT_SOURCE
#include <stdlib.h>
#include <string.h>

#include "engine.h"
#include "pages.h"

static Shape shape_of(int64_t width, int64_t height, bool torus) {
    return (Shape){width, height, divide_up(width, STRIP_COLUMNS), divide_up(height, PANEL_ROWS),
                   torus};
}

static size_t total_blocks(const Shape *shape) {
    return (size_t)(shape->strips * divide_up(shape->height, BLOCK_ROWS));
}

size_t engine_bytes(int64_t width, int64_t height) {
    Shape shape = shape_of(width, height, false);
    return PAGE + 2 * board_rows(&shape) * sizeof(Row) + 2 * total_blocks(&shape) * sizeof(Tile) +
           3 * (size_t)panel_count(&shape) * sizeof(BlockMask);
}

/* Allocate an empty engine. One zeroed allocation holds two boards, two arrays of tiles and
 * three sets of blocks. */
static Engine *allocate(Shape shape, Rule rule, const Kernel *kernel) {
    size_t bytes = engine_bytes(shape.width, shape.height);
    Engine *engine = malloc(sizeof *engine);
    char *memory = calloc(bytes, 1);
    if (!engine || !memory) {
        free(engine);
        free(memory);
        return NULL;
    }
    Row *boards = (Row *)(memory + -(uintptr_t)memory % PAGE);
    prefer_huge_pages(boards, bytes - PAGE);
    Tile *tiles = (Tile *)(boards + 2 * board_rows(&shape));
    BlockMask *sets = (BlockMask *)(tiles + 2 * total_blocks(&shape));
    *engine = (Engine){
        .pass = {.shape = shape,
                 .rule = rule,
                 .plan = {.tiles = tiles, .spare = tiles + total_blocks(&shape)},
                 .now = boards,
                 .next = boards + board_rows(&shape),
                 .active = sets,
                 .occupied = sets + panel_count(&shape)},
        .dry_run_active = sets + 2 * panel_count(&shape),
        .kernel = kernel,
        .memory = memory,
    };
    return engine;
}

Engine *engine_new(int64_t width, int64_t height, bool torus, const Rule *rule,
                   const Kernel *kernel) {
    return allocate(shape_of(width, height, torus), *rule, kernel);
}

void engine_free(Engine *engine) {
    if (engine) free(engine->memory);
    free(engine);
}

static Row *rows_of(const Engine *engine, Tile tile) {
    return engine->pass.now + row_index(&engine->pass.shape, tile.strip, tile.top);
}

static bool next_occupied(const Engine *engine, RunIterator *iter) {
    return next_run(&engine->pass.shape, engine->pass.occupied, iter);
}

Engine *engine_copy(const Engine *engine) {
    const Pass *pass = &engine->pass;
    Engine *copy = allocate(pass->shape, pass->rule, engine->kernel);
    for (RunIterator iter = {0}; copy && next_occupied(engine, &iter);) {
        memcpy(rows_of(copy, iter.run), rows_of(engine, iter.run), iter.run.rows * sizeof(Row));
        copy->pass.occupied[iter.panels_seen - 1] = pass->occupied[iter.panels_seen - 1];
    }
    return copy;
}

static bool is_occupied(const Pass *pass, int64_t strip, int64_t y) {
    return pass->occupied[panel_index(&pass->shape, strip, y)] & block_bits(y, y + 1);
}

void engine_write(Engine *engine, int64_t top, int64_t rows, const uint8_t *packed) {
    static const uint8_t zeros[STRIP_COLUMNS / 8];
    Pass *pass = &engine->pass;
    const Shape *shape = &pass->shape;
    for (int64_t strip = 0; strip < shape->strips; strip++) {
        int64_t left = strip * STRIP_COLUMNS, columns = strip_columns(shape, strip);
        bool written = false;
        for (int64_t y = top; y < top + rows; y++) {
            const uint8_t *bytes = packed + (y - top) * divide_up(shape->width, 8) + left / 8;
            if (!is_occupied(pass, strip, y)) {
                if (!memcmp(bytes, zeros, (size_t)divide_up(columns, 8))) continue;
                pass->occupied[panel_index(shape, strip, y)] |= block_bits(y, y + 1);
            }
            row_from_bytes(pass->now + row_index(shape, strip, y), bytes, columns);
            /* Touch the other board's page now, so that the first pass has no page fault. */
            if (!engine->last_pass_length) pass->next[row_index(shape, strip, y)].word[0] = 0;
            written = true;
        }
        /* The first pass activates every occupied block anyway. */
        if (written && engine->last_pass_length)
            activate_around(shape, pass->active, left, left + columns, top, top + rows);
    }
}

void engine_read(const Engine *engine, int64_t top, int64_t rows, uint8_t *packed) {
    const Shape *shape = &engine->pass.shape;
    for (int64_t strip = 0; strip < shape->strips; strip++)
        for (int64_t y = top; y < top + rows; y++)
            if (is_occupied(&engine->pass, strip, y))
                row_to_bytes(engine->pass.now + row_index(shape, strip, y),
                             packed + (y - top) * divide_up(shape->width, 8) +
                                 strip * STRIP_COLUMNS / 8, strip_columns(shape, strip));
}

int64_t engine_population(const Engine *engine) {
    int64_t live = 0;
    for (RunIterator iter = {0}; next_occupied(engine, &iter);)
        live += engine->kernel->count_live(rows_of(engine, iter.run), iter.run.rows);
    return live;
}

Bounds engine_bounds(const Engine *engine) {
    Bounds bounds = {INT64_MAX, INT64_MAX, 0, 0};
    for (RunIterator iter = {0}; next_occupied(engine, &iter);) {
        const Row *rows = rows_of(engine, iter.run);
        int64_t first = 0, end = iter.run.rows;
        while (first < end && !any_live(rows, first, first + 1)) first++;
        while (first < end && !any_live(rows, end - 1, end)) end--;
        if (first == end) continue;
        bounds.top = min64(bounds.top, iter.run.top + first);
        bounds.bottom = max64(bounds.bottom, iter.run.top + end);
        Row columns = merge_rows(rows, first, end);
        for (int i = 0; i < ROW_WORDS; i++) {
            if (!columns.word[i]) continue;
            int64_t origin = (int64_t)iter.run.strip * STRIP_COLUMNS - HALO_DEPTH + i;
            bounds.left = min64(bounds.left, origin + ROW_WORDS * __builtin_ctzll(columns.word[i]));
            bounds.right = max64(bounds.right,
                                 origin + ROW_WORDS * (63 - __builtin_clzll(columns.word[i])) + 1);
        }
    }
    return bounds;
}

/* Whether `other` has the same cells as `engine` in every block that `engine` marks as occupied. */
static bool matches_in_occupied_blocks(const Engine *engine, const Engine *other) {
    for (RunIterator iter = {0}; next_occupied(engine, &iter);)
        if (memcmp(rows_of(engine, iter.run), rows_of(other, iter.run),
                   iter.run.rows * sizeof(Row)))
            return false;
    return true;
}

bool engine_equals(const Engine *engine, const Engine *other) {
    return matches_in_occupied_blocks(engine, other) && matches_in_occupied_blocks(other, engine);
}

/* Sum a hash of each block and its position. An empty block adds zero, so the result does not
 * depend on whether that block is marked as occupied. */
uint64_t engine_fingerprint(const Engine *engine) {
    uint64_t total = 0;
    for (RunIterator iter = {0}; next_occupied(engine, &iter);) {
        const Row *rows = rows_of(engine, iter.run);
        for (int64_t y = 0; y < iter.run.rows;) {
            uint64_t position = (uint64_t)(rows + y - engine->pass.now), a = 0, b = 0, c = 0, d = 0;
            for (int64_t end = min64(y + BLOCK_ROWS, iter.run.rows); y < end; y++) {
                a = hash_mix(a ^ rows[y].word[0]);
                b = hash_mix(b ^ rows[y].word[1]);
                c = hash_mix(c ^ rows[y].word[2]);
                d = hash_mix(d ^ rows[y].word[3]);
            }
            total += hash_mix(hash_mix(hash_mix(hash_mix(a) ^ b) ^ c) ^ d) *
                (hash_mix(hash_mix(position)) | 1);
        }
    }
    return total;
}
