#include "soup.h"

#include <stdlib.h>
#include <string.h>

#include "ships.h"

enum {
    REVIEW = 4 * WATCH, /* generations between looks for new ships, and for the end */
    /* A soup that outgrows the field has exploded if it has so many cells, or so many for each generation. */
    EXPLODED_POPULATION = 20000,
    EXPLODED_GROWTH = 2,
};

struct Player {
    Field field;
    Cells glue, before;
    Fleet fleet;
    Rule glue_rule;
    Row quads[MAX_PLAYED + MAX_LANES];
    uint64_t changes[MAX_PLAYED + MAX_LANES];
    _Alignas(64) Row scratch[2 * MAX_PLAYED + COLUMN_SPARE];
    void *memory;
    int most_generations;
    uint64_t *shapes;
    size_t shape_words, shape_room;
    uint64_t checksums[]; /* one for each review */
};

Player *new_player(const Kernel *kernel, const Rule *rule, const Rule *glue, int most_generations) {
    char *memory = calloc(1, _Alignof(Player) + sizeof(Player) + (size_t)(most_generations / REVIEW + 1) * sizeof(uint64_t));
    if (!memory) return NULL;
    Player *player = (Player *)(memory + -(uintptr_t)memory % _Alignof(Player));
    player->memory = memory;
    player->glue_rule = *glue;
    player->most_generations = most_generations;
    player->field.kernel = kernel;
    player->field.rule = *rule;
    player->field.column = (Column){0, player->quads, player->changes, player->scratch};
    return player;
}

void free_player(Player *player) {
    if (!player) return;
    free(player->shapes);
    free(player->memory);
}

const uint64_t *shapes_found(const Player *player, size_t *words) {
    *words = player->shape_words;
    return player->shapes;
}

static bool keep_shape(Player *player, const Patch *patch, uint32_t number) {
    size_t height = (size_t)height_of(patch->box), end = player->shape_words + 1 + height;
    if (end > player->shape_room) {
        uint64_t *larger_room = realloc(player->shapes, 2 * end * sizeof *larger_room);
        if (!larger_room) return false;
        player->shapes = larger_room, player->shape_room = 2 * end;
    }
    player->shapes[player->shape_words] = (uint64_t)number << 32 | height;
    memcpy(player->shapes + end - height, patch->rows, height * sizeof *patch->rows);
    player->shape_words = end;
    return true;
}

/* Judging by what is awake, the generations after which the field repeats; or 0. */
static int likely_period(Player *player, int now) {
    const Field *field = &player->field;
    uint64_t sum = 0;
    EACH_BLOCK(block, field->awake) {
        uint64_t hash = block;
        for (int y = 0; y < RIM; y++) hash = (hash ^ hash >> 29 ^ field->cells.blocks[block].word[y]) * UINT64_C(0x9E3779B97F4A7C15);
        sum += hash ^ hash >> 32;
    }
    int review = now / REVIEW;
    player->checksums[review] = sum; /* even if all is asleep, or an earlier soup's would stay there */
    if (!field->awake.count) return RIM;
    for (int earlier = review - 1; earlier > 0; earlier--)
        if (player->checksums[earlier] == sum) return (review - earlier) * REVIEW;
    return 0;
}

/* Plays a period, with the glue of every phase marked, and returns whether the cells are back. */
static bool repeats_after(Player *player, int period) {
    Field *field = &player->field;
    EACH_BLOCK(block, field->used) player->before.blocks[block] = field->cells.blocks[block];
    wake_all(field);
    for (int i = 0; i < period && field->awake.count; i++) {
        mark_next(field, &player->glue_rule, &player->glue);
        play_pass(field, 1);
    }
    bool is_back = !field->is_outgrown && !field->is_crowded;
    EACH_BLOCK(block, field->used) {
        is_back &= !memcmp(&player->before.blocks[block], &field->cells.blocks[block], sizeof(Row));
        player->before.blocks[block] = (Row){{0}};
    }
    return is_back;
}

/* What glue does not join cannot affect each other, so each such piece is periodic by itself. */
static Outcome keep_pieces(Player *player, uint32_t number, int now) {
    Patch glue, piece;
    EACH_BLOCK(block, player->field.used)
        for (uint64_t columns; (columns = columns_of(&player->glue.blocks[block]));) {
            Box box = cluster_at(&player->glue, spot_in((int)block, columns), 1, MAX_SIDE);
            if (!fits(box, MAX_SIDE)) return UNSURE;
            read_patch(&player->glue, box, &glue);
            keep_first_piece(&glue);
            if (!all_leave(&player->fleet, glue.box, now)) return PLAY_ON;
            flip_patch(&player->glue, &glue);
            read_patch(&player->field.cells, glue.box, &piece);
            for (int y = 0; y < height_of(glue.box); y++) piece.rows[y] &= glue.rows[y];
            if (!keep_shape(player, &piece, number)) return OUT_OF_MEMORY;
        }
    for (int i = 0; i < player->fleet.count; i++)
        if (!keep_shape(player, &player->fleet.ships[i].patch, number)) return OUT_OF_MEMORY;
    return SETTLED;
}

/* A field that repeats is as it was, so the period that proves it is not counted. */
static Outcome try_to_end(Player *player, uint32_t number, int now) {
    int period = likely_period(player, now);
    if (!period) return PLAY_ON;
    size_t kept_before = player->shape_words;
    Outcome outcome = repeats_after(player, period) ? keep_pieces(player, number, now) : UNSURE;
    if (outcome != SETTLED) {
        player->shape_words = kept_before;
        EACH_BLOCK(block, player->field.used) player->glue.blocks[block] = (Row){{0}};
    }
    if (outcome == PLAY_ON) wake_all(&player->field);
    return outcome;
}

static int population(const Field *field) {
    int count = 0;
    EACH_BLOCK(block, field->used)
        for (int y = 0; y < RIM; y++) count += __builtin_popcountll(field->cells.blocks[block].word[y]);
    return count;
}

static void sow(Field *field, const uint8_t *rows, int row_bytes, int height) {
    int left = FIELD_WIDTH / 2 - 4 * row_bytes, top = (FIELD_HEIGHT - height) / 2;
    clear_field(field);
    for (int y = 0; y < height; y++)
        for (int i = 0; i < row_bytes; i++) flip_row(&field->cells, left + 8 * i, top + y, *rows++);
    wake_box(field, (Box){left, top, left + 8 * row_bytes, top + height});
}

Outcome play_soup(Player *player, const uint8_t *rows, int row_bytes, int height, uint32_t number, int *last_awake) {
    Field *field = &player->field;
    sow(field, rows, row_bytes, height);
    player->fleet.count = 0;
    Outcome outcome = PLAY_ON;
    for (int now = RIM; outcome == PLAY_ON; now += RIM) {
        if (field->awake.count) *last_awake = now;
        play_pass(field, RIM);
        if (field->is_crowded) return EXPLODED;
        if (field->is_outgrown || now > player->most_generations)
            return population(field) > smaller(EXPLODED_POPULATION, EXPLODED_GROWTH * now) ? EXPLODED : OUTGROWN;
        if (now % REVIEW == 0) lift_ships(&player->fleet, field, now);
        if (now % WATCH == 0) land_ships(&player->fleet, field, now);
        if (now % REVIEW == 0) outcome = try_to_end(player, number, now);
    }
    return outcome;
}
