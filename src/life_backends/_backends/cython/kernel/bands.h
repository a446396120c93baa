/* Stepping of a small grid without tiles. The grid stays in the cache for the whole call, and
 * needs no halo columns. Part of the kernel template (template.h).
 *
 * Columns are interleaved as in layout.h, but across as few words as hold a row of the grid.
 * Each lane of the vectors holds one horizontal band of rows, and the last band overlaps the
 * previous one if the height requires it. A line is one row of every band. */
#include <stdlib.h>

/* The layout of a grid in bands, and the rule's terms. */
typedef struct {
    int words; /* in one row: 1, 2, 4, 8 or 16 */
    int64_t lines; /* the rows in each band */
    int top_bit; /* the bit that holds the last column of a torus; -1 for dead edges */
    bool fills_words; /* whether every bit is a cell, so that no mask is needed */
    vec inside[MAX_LINE_WORDS]; /* the mask of the bits that are cells */
    /* The offsets in a buffer, in 64-bit words, of the rows just above and below each band. */
    int64_t above[LANES], below[LANES];
    Terms terms;
} Bands;

typedef uint64_t Word __attribute__((may_alias));

/* A buffer holds one generation. Its lines are: one that stays empty, the halo line above, the
 * grid's lines, the halo line below, and one spare. */
enum { FIRST_LINE = 2, EXTRA_LINES = 4 };
enum { MAX_CHECKSUM_WORDS = 256 };

INLINE int64_t top_of_band(const Shape *shape, int64_t lines, int lane) {
    return min64(lane * lines, shape->height - lines);
}

/* Return the offset in a buffer of grid row `y`, as lane `from_lane` sees it. A row beyond a
 * dead edge maps to the empty line. */
static TARGET int64_t row_offset(const Shape *shape, const Bands *bands, int from_lane, int64_t y) {
    if (y < 0 || y >= shape->height) {
        if (!shape->torus) return 0;
        y = wrap(y, shape->height);
    }
    int lane = bands->lines == shape->height ? from_lane : (int)(y / bands->lines);
    return (FIRST_LINE + y - top_of_band(shape, bands->lines, lane)) * bands->words * LANES + lane;
}

/* Set up bands of `lines` rows. If `lines` is the grid's height, each lane holds a separate
 * grid. */
static TARGET void init_bands(Bands *bands, const Shape *shape, const Rule *rule, int64_t lines) {
    int words = bands->words = line_words(shape);
    bands->lines = lines;
    bands->fills_words = shape->width == 64 * words;
    bands->top_bit = shape->torus ? (int)(shape->width / words) - 1 : -1;
    for (int i = 0; i < words; i++)
        bands->inside[i] = (vec){0} + (~UINT64_C(0) >> (64 - divide_up(shape->width - i, words)));
    for (int lane = 0; lane < LANES; lane++) {
        int64_t top = top_of_band(shape, bands->lines, lane);
        bands->above[lane] = row_offset(shape, bands, lane, top - 1);
        bands->below[lane] = row_offset(shape, bands, lane, top + bands->lines);
    }
    if (rule->circuit != CONWAY) prepare_terms(&bands->terms, rule);
}

/* Allocate `count` zeroed buffers. Returns the pointer to pass to free(), or NULL if memory ran
 * out. */
static TARGET void *new_buffers(const Bands *bands, vec **buffers, int count) {
    size_t each = (size_t)((bands->lines + EXTRA_LINES) * bands->words);
    char *memory = calloc(count * each + 1, sizeof(vec));
    for (int i = 0; memory && i < count; i++)
        buffers[i] = (vec *)(memory + -(uintptr_t)memory % sizeof(vec)) + i * each;
    return memory;
}

/* Load word `word` of a different row for each lane. */
INLINE vec gather_word(const vec *buffer, const int64_t offsets[LANES], int word) {
    const Word *words = (const Word *)buffer + word * LANES;
    vec fetched = {words[offsets[0]]};
    UNROLLED for (int lane = 1; lane < LANES; lane++) fetched[lane] = words[offsets[lane]];
    return fetched;
}

/* Add one word of a line to the same word of the lines above and below. */
INLINE Sum column_sum(const vec *line, int words, int word) {
    return add(line[word - words], line[word], line[word + words]);
}

/* Add each cell of a one-word row to its left and right neighbours, wrapping on a torus. */
INLINE Sum sum_across(vec cells, int top_bit) {
    if (top_bit < 0) return row_sum(cells);
    return add(cells << 1 | cells >> top_bit, cells, cells >> 1 | cells << top_bit);
}

/* Step lines that are one word wide. There is no adjacent word to share vertical sums with, so
 * pairs of rows share their horizontal sums, as in leaves.h. */
INLINE void step_narrow(const vec *line, const vec *end, vec *result, int top_bit, Terms *terms,
                        const vec *inside) {
    Sum above = sum_across(line[-1], top_bit), upper = sum_across(line[0], top_bit);
    for (; line < end; line += 2, result += 2) {
        Sum lower = sum_across(line[1], top_bit), below = sum_across(line[2], top_bit);
        UNROLLED for (int i = 0; i < 2; i++) {
            vec cells = apply_rule(terms, i, i ? below : above, upper, lower, line[i]);
            result[i] = inside ? cells & *inside : cells;
        }
        above = lower;
        upper = below;
    }
}

/* Copy the rows just above and below each band into the buffer's halo lines. */
INLINE void fill_halo_lines(const Bands *bands, vec *now, int words) {
    vec *line = now + FIRST_LINE * words, *end = line + bands->lines * words;
    UNROLLED for (int i = 0; i < words; i++) {
        line[i - words] = gather_word(now, bands->above, i);
        end[i] = gather_word(now, bands->below, i);
    }
}

/* Step one generation of a Life-like rule from `now` to `next`. `terms` is NULL for B3/S23, and
 * `inside` is NULL if a row fills its words. Inlining specialises the code for both, and for
 * `words`. */
INLINE void step_lines(const Bands *bands, vec *restrict now, vec *restrict next, int words,
                       Terms *terms, const vec *inside) {
    vec *line = now + FIRST_LINE * words, *end = line + bands->lines * words;
    int top_bit = bands->top_bit;
    fill_halo_lines(bands, now, words);
    vec *result = next + FIRST_LINE * words;
    if (words == 1) {
        if (top_bit < 0) step_narrow(line, end, result, -1, terms, inside);
        /* A shift by a constant costs half as much. */
        else if (!inside) step_narrow(line, end, result, 63, terms, NULL);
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
        /* Step two words at a time, since they share the gates that add their own two columns. */
        UNROLLED for (int i = 0; i < words; i += 2) {
            Sum right = column_sum(line, words, i + 1);
            Sum beyond = i + 2 < words ? column_sum(line, words, i + 2) : after;
            UNROLLED for (int j = i; j < i + 2; j++) {
                vec cells = apply_rule(terms, 0, j == i ? before : beyond, left, right, line[j]);
                result[j] = inside ? cells & inside[j] : cells;
            }
            before = right;
            left = beyond;
            COMPILER_BARRIER();
        }
    }
}

INLINE void step_with_words(Bands *bands, bool is_conway, vec *now, vec *next, int words) {
    if (!is_conway) step_lines(bands, now, next, words, &bands->terms, bands->inside);
    else if (bands->fills_words) step_lines(bands, now, next, words, NULL, NULL);
    else step_lines(bands, now, next, words, NULL, bands->inside);
}

/* Call a version of step_lines() that is specialised for the row length and the rule. */
static TARGET void step_lines_counting(Bands *bands, bool is_conway, vec *now, vec *next) {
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
    fill_halo_lines(bands, now, words);
    step_isotropic(rule, now + (FIRST_LINE - 1) * words, bands->lines, words, bands->top_bit,
                   bands->inside, next + FIRST_LINE * words);
}

/* Step one generation and rotate the `count` buffers, so that buffers[n] holds the grid of n
 * generations ago. */
INLINE void step_bands(Bands *bands, const Rule *rule, vec **buffers, int count) {
    vec *next = buffers[count - 1];
    if (rule->circuit == ISOTROPIC) step_lines_isotropic(bands, rule, buffers[0], next);
    else step_lines_counting(bands, rule->circuit == CONWAY, buffers[0], next);
    for (int i = count - 1; i >= 0; i--) buffers[i] = i ? buffers[i - 1] : next;
}

/* Return a checksum for each lane. It uses running sums, as Fletcher's checksum does, and each
 * sum costs one instruction per word. With only two sums, symmetrical patterns would often
 * collide. */
INLINE vec checksums(const vec *cells, int64_t count) {
    vec first = {0}, second = {0}, third = {0};
    UNROLLED for (int64_t i = 0; i < count; i++) {
        first += cells[i];
        second += first;
        third ^= second;
    }
    return first + (second << 21 | second >> 43) + (third << 43 | third >> 21);
}

/* Return one checksum for all the bands. For a grid above 128x128 it covers only part of the
 * cells, which is enough because the caller confirms a match. */
static TARGET uint64_t checksum(const Bands *bands, const vec *buffer) {
    vec all = checksums(buffer + FIRST_LINE * bands->words,
                        min64(bands->lines * bands->words, MAX_CHECKSUM_WORDS / LANES));
    uint64_t total = 0;
    UNROLLED for (int lane = 0; lane < LANES; lane++) total = hash_mix(total ^ all[lane]);
    return total;
}

#include "interleave.h"

/* Advance the board `pass->now` in place, and return the number of generations advanced, which
 * is 0 if memory ran out. With a `history`, stop at the first repeated checksum. */
static TARGET int64_t advance_bands(Pass *pass, int64_t generations, History *history) {
    Bands bands;
    vec *buffers[2];
    init_bands(&bands, &pass->shape, &pass->rule, divide_up(pass->shape.height, LANES));
    void *memory = new_buffers(&bands, buffers, 2);
    if (!memory) return 0;
    read_bands(pass, &bands, buffers[0]);
    int64_t advanced = 0;
    for (; !(history && find_or_add_checksum(history, checksum(&bands, buffers[0]), advanced)) &&
         advanced < generations; advanced++)
        step_bands(&bands, &pass->rule, buffers, 2);
    write_bands(pass, &bands, buffers[0]);
    free(memory);
    return advanced;
}
