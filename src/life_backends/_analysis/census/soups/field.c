#include "field.h"

enum { SPARE_STRIPS = 3 }; /* at each side, so that what is looked for near a live cell is in memory */

static void add_blocks(BlockSet *set, int tile, uint64_t blocks) {
    set->tiles[set->count] = tile;
    set->count += !set->bits[tile] & !!blocks;
    set->bits[tile] |= blocks;
}

static void empty(BlockSet *set) {
    while (set->count) set->bits[set->tiles[--set->count]] = 0;
}

/* These blocks, and those above and below them. */
static inline void wake(Field *field, int tile, uint64_t blocks) {
    add_blocks(&field->awake, tile, blocks | blocks << 1 | blocks >> 1);
    if (blocks & 1) add_blocks(&field->awake, tile - 1, UINT64_C(1) << 63);
    if (blocks >> 63) add_blocks(&field->awake, tile + 1, 1);
}

static void note_use(Field *field, int tile, uint64_t blocks) {
    if (!field->used.bits[tile]) {
        int strip = tile / STRIP_TILES, place = tile % STRIP_TILES;
        field->is_outgrown |= strip < SPARE_STRIPS || strip >= STRIPS - SPARE_STRIPS || !place || place == STRIP_TILES - 1;
    }
    add_blocks(&field->used, tile, blocks);
}

void clear_field(Field *field) {
    EACH_BLOCK(block, field->used) field->cells.blocks[block] = (Row){{0}};
    empty(&field->used);
    empty(&field->awake);
    field->is_outgrown = field->is_crowded = false;
}

void wake_box(Field *field, Box box) {
    for (int strip = (box.left - RIM) / OWN_COLUMNS; strip * OWN_COLUMNS < box.right + RIM; strip++)
        for (int y = box.top / RIM; y * RIM < box.bottom; y++) {
            int block = strip * STRIP_BLOCKS + y;
            wake(field, block / TILE_BLOCKS, UINT64_C(1) << block % TILE_BLOCKS);
            note_use(field, block / TILE_BLOCKS, UINT64_C(1) << block % TILE_BLOCKS);
        }
}

/* Which blocks of a tile have some columns, and which have them near the strip on either side. */
typedef struct {
    uint64_t own, west, east;
} Stir;

static inline void stir(Stir *stirred, int bit, uint64_t columns) {
    columns &= OWN_BITS_OF_A_ROW;
    stirred->own |= (uint64_t)!!columns << bit;
    stirred->west |= (uint64_t)!!(columns << OWN_COLUMNS) << bit;
    stirred->east |= (uint64_t)!!(columns >> OWN_COLUMNS) << bit;
}

static inline void wake_stirred(Field *field, int tile, Stir stirred) {
    wake(field, tile, stirred.own);
    wake(field, tile - STRIP_TILES, stirred.west);
    wake(field, tile + STRIP_TILES, stirred.east);
}

void wake_all(Field *field) {
    for (int i = 0; i < field->used.count; i++) {
        int tile = field->used.tiles[i];
        Stir stirred = {0};
        for (uint64_t bits = field->used.bits[tile]; bits; bits &= bits - 1)
            stir(&stirred, lowest_bit(bits), columns_of(&field->cells.blocks[tile * TILE_BLOCKS + lowest_bit(bits)]));
        wake_stirred(field, tile, stirred);
    }
}

static void add_run(Field *field, int first, int length) {
    const Row *restrict own = &field->cells.blocks[first - 1];
    Row *restrict copy = field->column.quads + field->column.count;
    for (int i = 0; i < length + 2; i++)
        for (int y = 0; y < RIM; y++)
            copy[i].word[y] = own[i].word[y] | own[i - STRIP_BLOCKS].word[y] >> OWN_COLUMNS | own[i + STRIP_BLOCKS].word[y] << OWN_COLUMNS;
    field->runs[field->run_count++] = (Run){first, length, (int)field->column.count + 1};
    field->column.count += length + 2;
}

/* Copies the awake blocks into the column, and plays them there. */
static void play_awake(Field *field, const Rule *rule, int generations) {
    field->column.count = field->run_count = 0;
    for (int i = 0; i < field->awake.count; i++) {
        int tile = field->awake.tiles[i];
        uint64_t bits = field->awake.bits[tile];
        note_use(field, tile, bits);
        field->is_crowded |= field->column.count > MAX_PLAYED - 2 * TILE_BLOCKS;
        if (field->is_outgrown || field->is_crowded) break;
        for (uint64_t rest; bits; bits = rest) {
            rest = bits & (bits + (bits & -bits)); /* the carry clears the lowest run */
            add_run(field, tile * TILE_BLOCKS + lowest_bit(bits), bit_length(bits ^ rest) - lowest_bit(bits));
        }
    }
    if (field->run_count) field->kernel->play_column(&field->column, rule, generations);
}

void play_pass(Field *field, int generations) {
    play_awake(field, &field->rule, generations);
    empty(&field->awake);
    EACH_RUN(run, field) {
        Row *restrict own = &field->cells.blocks[run->first];
        const Row *restrict played = field->column.quads + run->place;
        Stir stirred = {0};
        for (int i = 0; i < run->length; i++) {
            for (int y = 0; y < RIM; y++) own[i].word[y] = played[i].word[y] & OWN_BITS_OF_A_ROW;
            stir(&stirred, run->first % TILE_BLOCKS + i, field->column.changes[run->place + i]);
        }
        wake_stirred(field, run->first / TILE_BLOCKS, stirred);
    }
}

void mark_next(Field *field, const Rule *rule, Cells *marks) {
    play_awake(field, rule, 1);
    EACH_RUN(run, field)
        for (int i = 0; i < run->length; i++)
            for (int y = 0; y < RIM; y++)
                marks->blocks[run->first + i].word[y] |= field->column.quads[run->place + i].word[y] & OWN_BITS_OF_A_ROW;
}
