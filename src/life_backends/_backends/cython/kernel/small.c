/* When and how an engine leaves its tiles, and has a small grid played whole (see whole.h). */
#include <stdlib.h>

#include "engine.h"

/* Moving a grid out of the board and back costs about as much as this many generations. */
enum { MOVING_COST = 12 };
enum { SHORTEST_STINT = 2 * DEPTH, MAX_WHOLE_WORDS_IN_ALL = 1 << 14 };

bool can_play_whole(const Shape *shape) {
    if (shape->width > 64 * MAX_WHOLE_WORDS) return false;
    int words = whole_words(shape);
    bool wraps_evenly = !shape->torus || shape->width % words == 0;
    return wraps_evenly && words * shape->height <= MAX_WHOLE_WORDS_IN_ALL;
}

bool is_quicker_whole(const Engine *engine, int64_t generations) {
    const Pass *pass = &engine->pass;
    if (generations < SHORTEST_STINT || engine->last_pass != DEPTH || !can_play_whole(&pass->shape)) return false;
    int64_t tiles = 0, rows = 0;
    for (Walk walk = {0}; next_run(&pass->shape, pass->awake, &walk); tiles++) rows += walk.run.rows;
    if (!tiles) return false; /* all asleep, which costs nothing */
    /* Both count the words played in a generation. Every lane has a tile's margin to play. */
    int64_t in_tiles = WORDS * (rows + larger(tiles, engine->kernel->lanes) * 2 * DEPTH);
    int64_t whole = whole_words(&pass->shape) * pass->shape.height;
    return whole * (generations + MOVING_COST) < in_tiles * generations;
}

int64_t advance_whole(Engine *engine, int64_t generations, History *history) {
    Pass *pass = &engine->pass;
    int64_t played = engine->kernel->play_whole(pass, generations, history);
    /* Nothing is known of where the cells are now, or which are asleep. The next pass finds out. */
    wake_around(&pass->shape, pass->occupied, 0, pass->shape.width, 0, pass->shape.height);
    engine->last_pass = 0;
    return played;
}

Repeat engine_advance_to_repeat(Engine *engine, int64_t generations) {
    generations = smaller(generations, LONGEST_HISTORY);
    if (!can_play_whole(&engine->pass.shape)) return (Repeat){0, -1};
    History *history = new_history(generations);
    if (!history) return (Repeat){0, -1};
    int64_t played = advance_whole(engine, generations, history);
    Repeat repeat = {played, history->seen_at};
    free(history);
    return repeat;
}
