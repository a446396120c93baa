/* The run of one soup: stepping it, detecting that it has settled, and recording its shapes. */
#include "soup.h"

#include <stdlib.h>
#include <string.h>

#include "ships.h"

enum {
    /* Generations between searches for new ships and for a repeat. */
    CHECK_INTERVAL = 4 * RESTORE_INTERVAL,
    /* A soup that outgrows the field counts as exploded if its population exceeds the first
     * number, or the second number times the generation. */
    EXPLODED_POPULATION = 20000,
    EXPLODED_GROWTH = 2,
};

struct SoupRunner {
    Field field;
    Cells glue;   /* the cells that the glue rule marked during one period */
    Cells before; /* a copy of the field at the start of that period */
    ShipList removed;
    Rule glue_rule;
    Row blocks[MAX_PASS_BLOCKS + MAX_LANES];
    uint64_t changes[MAX_PASS_BLOCKS + MAX_LANES];
    _Alignas(64) Row scratch[2 * MAX_PASS_BLOCKS + COLUMN_EXTRA_SCRATCH];
    void *memory;
    int max_generations;
    uint64_t *shapes;
    size_t shape_words, shape_capacity;
    uint64_t checksums[]; /* one for every CHECK_INTERVAL generations */
};

SoupRunner *new_runner(const Kernel *kernel, const Rule *rule, const Rule *glue,
                       int max_generations) {
    char *memory = calloc(1, _Alignof(SoupRunner) + sizeof(SoupRunner) +
                          (size_t)(max_generations / CHECK_INTERVAL + 1) * sizeof(uint64_t));
    if (!memory) return NULL;
    SoupRunner *runner = (SoupRunner *)(memory + -(uintptr_t)memory % _Alignof(SoupRunner));
    runner->memory = memory;
    runner->glue_rule = *glue;
    runner->max_generations = max_generations;
    runner->field.kernel = kernel;
    runner->field.rule = *rule;
    runner->field.column = (Column){0, runner->blocks, runner->changes, runner->scratch};
    return runner;
}

void free_runner(SoupRunner *runner) {
    if (!runner) return;
    free(runner->shapes);
    free(runner->memory);
}

const uint64_t *shapes_found(const SoupRunner *runner, size_t *words) {
    *words = runner->shape_words;
    return runner->shapes;
}

/* Append a patch to the shapes found. Returns false if memory ran out. */
static bool record_shape(SoupRunner *runner, const Patch *patch, uint32_t number) {
    size_t height = (size_t)height_of(patch->box), end = runner->shape_words + 1 + height;
    if (end > runner->shape_capacity) {
        uint64_t *resized = realloc(runner->shapes, 2 * end * sizeof *resized);
        if (!resized) return false;
        runner->shapes = resized;
        runner->shape_capacity = 2 * end;
    }
    runner->shapes[runner->shape_words] = (uint64_t)number << 32 | height;
    memcpy(runner->shapes + end - height, patch->rows, height * sizeof *patch->rows);
    runner->shape_words = end;
    return true;
}

/* Return the number of generations after which the field seems to repeat, judging by a checksum
 * of the active blocks, or 0 if it does not. */
static int likely_period(SoupRunner *runner, int now) {
    const Field *field = &runner->field;
    uint64_t sum = 0;
    FOR_EACH_BLOCK(block, field->active) {
        uint64_t hash = block;
        for (int y = 0; y < HALO; y++)
            hash = (hash ^ hash >> 29 ^ field->cells.blocks[block].word[y]) *
                UINT64_C(0x9E3779B97F4A7C15);
        sum += hash ^ hash >> 32;
    }
    int check = now / CHECK_INTERVAL;
    /* Store the sum even if no block is active, to overwrite that of an earlier soup. */
    runner->checksums[check] = sum;
    if (!field->active.count) return HALO;
    for (int earlier = check - 1; earlier > 0; earlier--)
        if (runner->checksums[earlier] == sum) return (check - earlier) * CHECK_INTERVAL;
    return 0;
}

/* Advance by `period` generations, marking the glue of every phase, and return whether the cells
 * are then the same as before. */
static bool repeats_after(SoupRunner *runner, int period) {
    Field *field = &runner->field;
    FOR_EACH_BLOCK(block, field->used) runner->before.blocks[block] = field->cells.blocks[block];
    activate_all(field);
    for (int i = 0; i < period && field->active.count; i++) {
        accumulate_next(field, &runner->glue_rule, &runner->glue);
        run_pass(field, 1);
    }
    bool has_repeated = !field->is_too_large && !field->is_too_active;
    FOR_EACH_BLOCK(block, field->used) {
        has_repeated &= !memcmp(&runner->before.blocks[block], &field->cells.blocks[block],
                                sizeof(Row));
        runner->before.blocks[block] = (Row){{0}};
    }
    return has_repeated;
}

/* Record each connected piece of the glue, and each removed ship, as a shape. Pieces that no
 * glue joins cannot affect each other, so each is periodic by itself. Returns RUNNING if a ship
 * may still hit a piece. */
static Outcome record_pieces(SoupRunner *runner, uint32_t number, int now) {
    Patch glue, piece;
    FOR_EACH_BLOCK(block, runner->field.used)
        for (uint64_t columns; (columns = columns_of(&runner->glue.blocks[block]));) {
            Box box =
                cluster_at(&runner->glue, box_of_first_column((int)block, columns), 1, MAX_SIDE);
            if (!fits_in_square(box, MAX_SIDE)) return UNSURE;
            read_patch(&runner->glue, box, &glue);
            keep_first_piece(&glue);
            if (!all_ships_avoid_box(&runner->removed, glue.box, now)) return RUNNING;
            xor_patch(&runner->glue, &glue);
            read_patch(&runner->field.cells, glue.box, &piece);
            for (int y = 0; y < height_of(glue.box); y++) piece.rows[y] &= glue.rows[y];
            if (!record_shape(runner, &piece, number)) return OUT_OF_MEMORY;
        }
    for (int i = 0; i < runner->removed.count; i++)
        if (!record_shape(runner, &runner->removed.ships[i].patch, number)) return OUT_OF_MEMORY;
    return SETTLED;
}

/* Test whether the soup has settled, and return RUNNING if it should continue. A field that
 * repeats ends the test unchanged, so the test's generations are not added to `now`. */
static Outcome try_to_finish(SoupRunner *runner, uint32_t number, int now) {
    int period = likely_period(runner, now);
    if (!period) return RUNNING;
    size_t words_before = runner->shape_words;
    Outcome outcome = repeats_after(runner, period) ? record_pieces(runner, number, now) : UNSURE;
    if (outcome != SETTLED) {
        runner->shape_words = words_before;
        FOR_EACH_BLOCK(block, runner->field.used) runner->glue.blocks[block] = (Row){{0}};
    }
    if (outcome == RUNNING) activate_all(&runner->field);
    return outcome;
}

static int population(const Field *field) {
    int count = 0;
    FOR_EACH_BLOCK(block, field->used)
        for (int y = 0; y < HALO; y++)
            count += __builtin_popcountll(field->cells.blocks[block].word[y]);
    return count;
}

/* Clear the field, and draw a soup at its centre. */
static void place_soup(Field *field, const uint8_t *rows, int row_bytes, int height) {
    int left = FIELD_WIDTH / 2 - 4 * row_bytes, top = (FIELD_HEIGHT - height) / 2;
    clear_field(field);
    for (int y = 0; y < height; y++)
        for (int i = 0; i < row_bytes; i++) xor_row(&field->cells, left + 8 * i, top + y, *rows++);
    activate_box(field, (Box){left, top, left + 8 * row_bytes, top + height});
}

Outcome run_soup(SoupRunner *runner, const uint8_t *rows, int row_bytes, int height,
                 uint32_t number, int *last_active) {
    Field *field = &runner->field;
    place_soup(field, rows, row_bytes, height);
    runner->removed.count = 0;
    Outcome outcome = RUNNING;
    for (int now = HALO; outcome == RUNNING; now += HALO) {
        if (field->active.count) *last_active = now;
        run_pass(field, HALO);
        if (field->is_too_active) return EXPLODED;
        if (field->is_too_large || now > runner->max_generations)
            return population(field) > min64(EXPLODED_POPULATION, EXPLODED_GROWTH * now)
                ? EXPLODED : OUTGROWN;
        if (now % CHECK_INTERVAL == 0) remove_ships(&runner->removed, field, now);
        if (now % RESTORE_INTERVAL == 0) restore_ships(&runner->removed, field, now);
        if (now % CHECK_INTERVAL == 0) outcome = try_to_finish(runner, number, now);
    }
    return outcome;
}
