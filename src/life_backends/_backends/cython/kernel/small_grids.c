/* The choice between tiles and bands (bands.h) for a small grid, and the switch between them. */
#include <stdlib.h>

#include "engine.h"

/* Converting a board to bands and back costs about as much as this many generations. */
enum { CONVERSION_COST = 12 };
enum { MIN_BAND_GENERATIONS = 2 * HALO_DEPTH, MAX_GRID_WORDS = 1 << 14 };

bool fits_in_bands(const Shape *shape) {
    if (shape->width > 64 * MAX_LINE_WORDS) return false;
    int words = line_words(shape);
    bool wraps_evenly = !shape->torus || shape->width % words == 0;
    return wraps_evenly && words * shape->height <= MAX_GRID_WORDS;
}

bool is_faster_in_bands(const Engine *engine, int64_t generations) {
    const Pass *pass = &engine->pass;
    if (generations < MIN_BAND_GENERATIONS || engine->last_pass_length != HALO_DEPTH ||
        !fits_in_bands(&pass->shape))
        return false;
    int64_t tiles = 0, rows = 0;
    for (RunIterator iter = {0}; next_run(&pass->shape, pass->active, &iter); tiles++)
        rows += iter.run.rows;
    if (!tiles) return false; /* an inactive grid costs nothing in tiles */
    /* Both estimates are words stepped per generation. In tiles, every lane also steps a halo
     * above and below. */
    int64_t in_tiles = ROW_WORDS * (rows + max64(tiles, engine->kernel->lanes) * 2 * HALO_DEPTH);
    int64_t in_bands = line_words(&pass->shape) * pass->shape.height;
    return in_bands * (generations + CONVERSION_COST) < in_tiles * generations;
}

int64_t engine_advance_in_bands(Engine *engine, int64_t generations, History *history) {
    Pass *pass = &engine->pass;
    int64_t advanced = engine->kernel->advance_bands(pass, generations, history);
    /* Bands do not track blocks, so mark them all as occupied. The next tiled pass corrects
     * that. */
    activate_around(&pass->shape, pass->occupied, 0, pass->shape.width, 0, pass->shape.height);
    engine->last_pass_length = 0;
    return advanced;
}

Repeat engine_advance_to_repeat(Engine *engine, int64_t generations) {
    generations = min64(generations, MAX_HISTORY);
    if (!fits_in_bands(&engine->pass.shape)) return (Repeat){0, -1};
    History *history = new_history(generations);
    if (!history) return (Repeat){0, -1};
    int64_t advanced = engine_advance_in_bands(engine, generations, history);
    Repeat repeat = {advanced, history->seen_at};
    free(history);
    return repeat;
}
