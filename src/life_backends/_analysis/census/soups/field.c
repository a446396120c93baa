/* Activation and stepping of the blocks of a field. See field.h for the layout. */
#include "field.h"

/* Strips left unused at each side, so that a search near a live cell stays within the arrays. */
enum { SPARE_STRIPS = 3 };

static void add_blocks(BlockSet *set, int tile, uint64_t blocks) {
    set->tiles[set->count] = tile;
    set->count += !set->bits[tile] & !!blocks;
    set->bits[tile] |= blocks;
}

static void clear_set(BlockSet *set) {
    while (set->count) set->bits[set->tiles[--set->count]] = 0;
}

/* Activate some blocks of a tile, and the blocks just above and below them. */
static inline void activate(Field *field, int tile, uint64_t blocks) {
    add_blocks(&field->active, tile, blocks | blocks << 1 | blocks >> 1);
    if (blocks & 1) add_blocks(&field->active, tile - 1, UINT64_C(1) << 63);
    if (blocks >> 63) add_blocks(&field->active, tile + 1, 1);
}

/* Add blocks to the used set, and notice if they lie at the edge of the field. */
static void mark_used(Field *field, int tile, uint64_t blocks) {
    if (!field->used.bits[tile]) {
        int strip = tile / STRIP_TILES, offset = tile % STRIP_TILES;
        field->is_too_large |= strip < SPARE_STRIPS || strip >= STRIPS - SPARE_STRIPS || !offset ||
            offset == STRIP_TILES - 1;
    }
    add_blocks(&field->used, tile, blocks);
}

void clear_field(Field *field) {
    FOR_EACH_BLOCK(block, field->used) field->cells.blocks[block] = (Row){{0}};
    clear_set(&field->used);
    clear_set(&field->active);
    field->is_too_large = field->is_too_active = false;
}

void activate_box(Field *field, Box box) {
    for (int strip = (box.left - HALO) / INTERIOR_COLUMNS;
         strip * INTERIOR_COLUMNS < box.right + HALO; strip++)
        for (int y = box.top / HALO; y * HALO < box.bottom; y++) {
            int block = strip * STRIP_BLOCKS + y;
            activate(field, block / TILE_BLOCKS, UINT64_C(1) << block % TILE_BLOCKS);
            mark_used(field, block / TILE_BLOCKS, UINT64_C(1) << block % TILE_BLOCKS);
        }
}

/* The blocks to activate in one tile and in the tiles to its west and east. */
typedef struct {
    uint64_t own, west, east;
} Activity;

/* Record that block `bit` of a tile has activity in `columns`. Columns within the halo of a
 * neighbouring strip also activate that strip. */
static inline void add_activity(Activity *activity, int bit, uint64_t columns) {
    columns &= INTERIOR_MASK;
    activity->own |= (uint64_t)!!columns << bit;
    activity->west |= (uint64_t)!!(columns << INTERIOR_COLUMNS) << bit;
    activity->east |= (uint64_t)!!(columns >> INTERIOR_COLUMNS) << bit;
}

static inline void apply_activity(Field *field, int tile, Activity activity) {
    activate(field, tile, activity.own);
    activate(field, tile - STRIP_TILES, activity.west);
    activate(field, tile + STRIP_TILES, activity.east);
}

void activate_all(Field *field) {
    for (int i = 0; i < field->used.count; i++) {
        int tile = field->used.tiles[i];
        Activity activity = {0};
        for (uint64_t bits = field->used.bits[tile]; bits; bits &= bits - 1)
            add_activity(&activity, lowest_bit(bits),
                         columns_of(&field->cells.blocks[tile * TILE_BLOCKS + lowest_bit(bits)]));
        apply_activity(field, tile, activity);
    }
}

/* Append a run of blocks to the column, with a halo on all four sides. */
static void add_run(Field *field, int first, int length) {
    const Row *restrict own = &field->cells.blocks[first - 1];
    Row *restrict copy = field->column.blocks + field->column.count;
    for (int i = 0; i < length + 2; i++)
        for (int y = 0; y < HALO; y++)
            copy[i].word[y] = own[i].word[y] | own[i - STRIP_BLOCKS].word[y] >> INTERIOR_COLUMNS |
                own[i + STRIP_BLOCKS].word[y] << INTERIOR_COLUMNS;
    field->runs[field->run_count++] = (Run){first, length, (int)field->column.count + 1};
    field->column.count += length + 2;
}

/* Copy the active blocks into the column, and advance them there. */
static void step_active_blocks(Field *field, const Rule *rule, int generations) {
    field->column.count = field->run_count = 0;
    for (int i = 0; i < field->active.count; i++) {
        int tile = field->active.tiles[i];
        uint64_t bits = field->active.bits[tile];
        mark_used(field, tile, bits);
        field->is_too_active |= field->column.count > MAX_PASS_BLOCKS - 2 * TILE_BLOCKS;
        if (field->is_too_large || field->is_too_active) break;
        for (uint64_t rest; bits; bits = rest) {
            rest = bits & (bits + (bits & -bits)); /* the carry clears the lowest run */
            add_run(field, tile * TILE_BLOCKS + lowest_bit(bits),
                    bit_length(bits ^ rest) - lowest_bit(bits));
        }
    }
    if (field->run_count) field->kernel->step_column(&field->column, rule, generations);
}

void run_pass(Field *field, int generations) {
    step_active_blocks(field, &field->rule, generations);
    clear_set(&field->active);
    FOR_EACH_RUN(run, field) {
        Row *restrict own = &field->cells.blocks[run->first];
        const Row *restrict stepped = field->column.blocks + run->offset;
        Activity activity = {0};
        for (int i = 0; i < run->length; i++) {
            for (int y = 0; y < HALO; y++) own[i].word[y] = stepped[i].word[y] & INTERIOR_MASK;
            add_activity(&activity, run->first % TILE_BLOCKS + i,
                         field->column.changes[run->offset + i]);
        }
        apply_activity(field, run->first / TILE_BLOCKS, activity);
    }
}

void accumulate_next(Field *field, const Rule *rule, Cells *output) {
    step_active_blocks(field, rule, 1);
    FOR_EACH_RUN(run, field)
        for (int i = 0; i < run->length; i++)
            for (int y = 0; y < HALO; y++)
                output->blocks[run->first + i].word[y] |=
                    field->column.blocks[run->offset + i].word[y] & INTERIOR_MASK;
}
