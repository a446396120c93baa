/* Plays a small grid whole: it stays in the cache for the length of a call, and needs no ghosts.
 *
 * Columns are dealt out as in layout.h, but to as few words as will hold a row. Each lane of the
 * vectors has its own band of rows, and the last band overlaps the one before if it must. A line
 * is one row of every band. */
#include <stdlib.h>

typedef struct {
    int words;
    int64_t lines;
    int top_bit; /* the bit that has a torus's last column; -1 for dead edges */
    bool fills_words;
    vec inside[MAX_WHOLE_WORDS];
    /* Where each band finds the rows just above and below it, counted in 64-bit words. */
    int64_t above[LANES], below[LANES];
    Terms terms;
} Bands;

typedef uint64_t Word __attribute__((may_alias));

/* A buffer has a line that stays empty, the line above, the grid's own, the line below, and a spare. */
enum { FIRST_LINE = 2, EXTRA_LINES = 4 };
enum { WORDS_SUMMED = 256 };

INLINE int64_t top_of_band(const Shape *shape, int64_t lines, int lane) {
    return smaller(lane * lines, shape->height - lines);
}

static TARGET int64_t place_of_row(const Shape *shape, const Bands *bands, int from_lane, int64_t y) {
    if (y < 0 || y >= shape->height) {
        if (!shape->torus) return 0;
        y = wrap(y, shape->height);
    }
    int lane = bands->lines == shape->height ? from_lane : (int)(y / bands->lines);
    return (FIRST_LINE + y - top_of_band(shape, bands->lines, lane)) * bands->words * LANES + lane;
}

/* With as many lines as the grid has rows, each lane is a grid of its own. */
static TARGET void lay_out(Bands *bands, const Shape *shape, const Rule *rule, int64_t lines) {
    int words = bands->words = whole_words(shape);
    bands->lines = lines;
    bands->fills_words = shape->width == 64 * words;
    bands->top_bit = shape->torus ? (int)(shape->width / words) - 1 : -1;
    for (int i = 0; i < words; i++)
        bands->inside[i] = (vec){0} + (~UINT64_C(0) >> (64 - divide_up(shape->width - i, words)));
    for (int lane = 0; lane < LANES; lane++) {
        int64_t top = top_of_band(shape, bands->lines, lane);
        bands->above[lane] = place_of_row(shape, bands, lane, top - 1);
        bands->below[lane] = place_of_row(shape, bands, lane, top + bands->lines);
    }
    if (rule->circuit != CONWAY) prepare_terms(&bands->terms, rule);
}

/* Returns what to free, or NULL. They are empty. */
static TARGET void *new_buffers(const Bands *bands, vec **buffers, int count) {
    size_t each = (size_t)((bands->lines + EXTRA_LINES) * bands->words);
    char *memory = calloc(count * each + 1, sizeof(vec));
    for (int i = 0; memory && i < count; i++) buffers[i] = (vec *)(memory + -(uintptr_t)memory % sizeof(vec)) + i * each;
    return memory;
}

INLINE vec fetch(const vec *buffer, const int64_t places[LANES], int word) {
    const Word *words = (const Word *)buffer + word * LANES;
    vec fetched = {words[places[0]]};
    UNROLLED for (int lane = 1; lane < LANES; lane++) fetched[lane] = words[places[lane]];
    return fetched;
}

INLINE Sum column_sum(const vec *line, int words, int word) {
    return add(line[word - words], line[word], line[word + words]);
}

/* Each cell of a row of one word, with its left and right neighbours. */
INLINE Sum sum_across(vec cells, int top_bit) {
    if (top_bit < 0) return row_sum(cells);
    return add(cells << 1 | cells >> top_bit, cells, cells >> 1 | cells << top_bit);
}

/* Rows of one word have no columns to share, so two rows share their sums, as in leaves.h. */
INLINE void step_narrow(const vec *line, const vec *end, vec *result, int top_bit, Terms *terms, const vec *inside) {
    Sum above = sum_across(line[-1], top_bit), upper = sum_across(line[0], top_bit);
    for (; line < end; line += 2, result += 2) {
        Sum lower = sum_across(line[1], top_bit), below = sum_across(line[2], top_bit);
        UNROLLED for (int i = 0; i < 2; i++) {
            vec cells = under_rule(terms, i, i ? below : above, upper, lower, line[i]);
            result[i] = inside ? cells & *inside : cells;
        }
        above = lower;
        upper = below;
    }
}

INLINE void fetch_outer_lines(const Bands *bands, vec *now, int words) {
    vec *line = now + FIRST_LINE * words, *end = line + bands->lines * words;
    UNROLLED for (int i = 0; i < words; i++) {
        line[i - words] = fetch(now, bands->above, i);
        end[i] = fetch(now, bands->below, i);
    }
}

/* One generation. `terms` is NULL for B3/S23, and `inside` if a row fills its words. Those, and
 * `words`, are known when this is inlined. */
INLINE void step_bands(const Bands *bands, vec *restrict now, vec *restrict next, int words, Terms *terms,
                       const vec *inside) {
    vec *line = now + FIRST_LINE * words, *end = line + bands->lines * words;
    int top_bit = bands->top_bit;
    fetch_outer_lines(bands, now, words);
    vec *result = next + FIRST_LINE * words;
    if (words == 1) {
        if (top_bit < 0) step_narrow(line, end, result, -1, terms, inside);
        else if (!inside) step_narrow(line, end, result, 63, terms, NULL); /* a constant shift costs half as much */
        else step_narrow(line, end, result, top_bit, terms, inside);
        return;
    }
    for (; line < end; line += words, result += words) {
        Sum left = column_sum(line, words, 0), last = column_sum(line, words, words - 1);
        Sum before = {last.ones << 1, last.twos << 1}, after = {left.ones >> 1, left.twos >> 1};
        if (top_bit >= 0) {
            before = (Sum){before.ones | last.ones >> top_bit, before.twos | last.twos >> top_bit};
            after = (Sum){after.ones | left.ones << top_bit, after.twos | left.twos << top_bit};
        }
        /* Two words at a time, since they share the gates that add their own two columns. */
        UNROLLED for (int i = 0; i < words; i += 2) {
            Sum right = column_sum(line, words, i + 1);
            Sum beyond = i + 2 < words ? column_sum(line, words, i + 2) : after;
            UNROLLED for (int j = i; j < i + 2; j++) {
                vec cells = under_rule(terms, 0, j == i ? before : beyond, left, right, line[j]);
                result[j] = inside ? cells & inside[j] : cells;
            }
            before = right;
            left = beyond;
            FORGET_MEMORY();
        }
    }
}

INLINE void step_with_words(Bands *bands, bool is_conway, vec *now, vec *next, int words) {
    if (!is_conway) step_bands(bands, now, next, words, &bands->terms, bands->inside);
    else if (bands->fills_words) step_bands(bands, now, next, words, NULL, NULL);
    else step_bands(bands, now, next, words, NULL, bands->inside);
}

static TARGET void step_lines(Bands *bands, bool is_conway, vec *now, vec *next) {
    switch (bands->words) {
    case 1: step_with_words(bands, is_conway, now, next, 1); break;
    case 2: step_with_words(bands, is_conway, now, next, 2); break;
    case 4: step_with_words(bands, is_conway, now, next, 4); break;
    case 8: step_with_words(bands, is_conway, now, next, 8); break;
    default: step_with_words(bands, is_conway, now, next, 16);
    }
}

static TARGET void step_lines_isotropic(const Bands *bands, const Rule *rule, vec *now, vec *next) {
    int words = bands->words;
    fetch_outer_lines(bands, now, words);
    step_isotropic(rule, now + (FIRST_LINE - 1) * words, bands->lines, words, bands->top_bit, bands->inside, next + FIRST_LINE * words);
}

/* The first buffer has the latest generation, and each of the others the one before. */
INLINE void step_whole(Bands *bands, const Rule *rule, vec **buffers, int count) {
    vec *next = buffers[count - 1];
    if (rule->circuit == ISOTROPIC) step_lines_isotropic(bands, rule, buffers[0], next);
    else step_lines(bands, rule->circuit == CONWAY, buffers[0], next);
    for (int i = count - 1; i >= 0; i--) buffers[i] = i ? buffers[i - 1] : next;
}

/* Running sums, as in Fletcher's checksum, which cost an instruction a word each. With only two,
 * symmetrical patterns would often clash. */
INLINE vec checksums(const vec *cells, int64_t count) {
    vec first = {0}, second = {0}, third = {0};
    UNROLLED for (int64_t i = 0; i < count; i++) {
        first += cells[i];
        second += first;
        third ^= second;
    }
    return first + (second << 21 | second >> 43) + (third << 43 | third >> 21);
}

/* Of a grid above 128x128, a part is hint enough. */
static TARGET uint64_t checksum(const Bands *bands, const vec *buffer) {
    vec all = checksums(buffer + FIRST_LINE * bands->words, smaller(bands->lines * bands->words, WORDS_SUMMED / LANES));
    uint64_t total = 0;
    UNROLLED for (int lane = 0; lane < LANES; lane++) total = mix(total ^ all[lane]);
    return total;
}

#include "dealing.h"

static TARGET int64_t play_whole(Pass *pass, int64_t generations, History *history) {
    Bands bands;
    vec *buffers[2];
    lay_out(&bands, &pass->shape, &pass->rule, divide_up(pass->shape.height, LANES));
    void *memory = new_buffers(&bands, buffers, 2);
    if (!memory) return 0;
    read_bands(pass, &bands, buffers[0]);
    int64_t played = 0;
    for (; !(history && has_been_seen(history, checksum(&bands, buffers[0]), played)) && played < generations; played++)
        step_whole(&bands, &pass->rule, buffers, 2);
    write_bands(pass, &bands, buffers[0]);
    free(memory);
    return played;
}
