/* Any isotropic rule, as data. Included by step.h, once for each instruction set.
 *
 * Such a rule does not change if a cell's neighbours are flipped or transposed. So each cell's are,
 * until the four beside it have one of six shapes. For each shape the rule is then a function of the
 * four corners and the cell. As in adder.h, that is an XOR of terms which are fetched from a table. */

INLINE void swap_where(vec mask, vec *a, vec *b) {
    vec difference = (*a ^ *b) & mask;
    *a ^= difference;
    *b ^= difference;
}

/* Bit 2 * corner + cell of an index says whether that function is 1 there. */
INLINE void all_functions(vec cell, vec corner, vec table[16]) {
    vec where[4] = {~(corner | cell), cell & ~corner, corner & ~cell, corner & cell};
    table[0] = (vec){0};
    _Pragma("GCC unroll 16") for (int i = 1; i < 16; i++) table[i] = table[i & (i - 1)] | where[__builtin_ctz(i)];
}

/* Two cells at once, which halves the work of finding the terms. */
enum { TOGETHER = 2, STRIDE = MAX_WHOLE_WORDS + 2 };
typedef struct {
    vec ne, sw, se;
    vec sides[SHAPES]; /* whether it has at least those of each shape */
} Normal;

/* Each row is the left neighbour, the cell or the one in line with it, and the right neighbour. */
INLINE Normal normalised(const vec *above, const vec *own, const vec *below, vec table[16]) {
    vec nw = above[0], n = above[1], ne = above[2], w = own[0], e = own[2], sw = below[0], s = below[1], se = below[2];
    swap_where(s & ~n, &nw, &sw), swap_where(s & ~n, &ne, &se);
    swap_where(e & ~w, &nw, &ne), swap_where(e & ~w, &sw, &se);
    vec one_down = n | s, two_down = n & s, one_across = w | e, two_across = w & e;
    swap_where((one_across & ~one_down) | (two_across & ~two_down), &ne, &sw);
    all_functions(own[1], nw, table);
    vec north = one_down | one_across, west = one_down & one_across;
    vec south = two_down | two_across, east = two_down & two_across;
    return (Normal){ne, sw, se, {~(vec){0}, north, west, south, west & south, east}};
}

/* The second of the two cells is a row below the first. */
INLINE void next_two(const Rule *rule, const vec *top_left, vec result[TOGETHER]) {
    vec tables[TOGETHER][16], next[TOGETHER];
    Normal cells[TOGETHER];
    UNROLLED for (int i = 0; i < TOGETHER; i++) {
        cells[i] = normalised(top_left + i * STRIDE, top_left + (i + 1) * STRIDE, top_left + (i + 2) * STRIDE, tables[i]);
        next[i] = (vec){0};
        FORGET_MEMORY();
    }
    UNROLLED for (int shape = 0; shape < SHAPES; shape++) {
        const uint16_t *terms = rule->corner_terms[shape];
        UNROLLED for (int i = 0; i < TOGETHER; i++) {
            const Normal *cell = &cells[i];
#define TERM(n) (*(const vec *)((const char *)tables[i] + (size_t)terms[n] * LANES))
#define PAIR(n) (TERM(n) ^ (cell->ne & TERM(n + 1)))
            next[i] ^= cell->sides[shape] & (PAIR(0) ^ (cell->sw & PAIR(2)) ^ (cell->se & (PAIR(4) ^ (cell->sw & PAIR(6)))));
#undef PAIR
#undef TERM
        }
        FORGET_MEMORY();
    }
    memcpy(result, next, sizeof next);
}

/* A row with one more word at each end, which has the neighbours of its first and last. */
INLINE void widen(const vec *row, int words, int top_bit, vec *wide) {
    wide[0] = row[words - 1] << 1;
    wide[words + 1] = row[0] >> 1;
    if (top_bit >= 0) wide[0] |= row[words - 1] >> top_bit, wide[words + 1] |= row[0] << top_bit;
    UNROLLED for (int i = 0; i < words; i++) wide[i + 1] = row[i];
}

/* `count` rows of words, dealt as in layout.h, a generation on. They follow the first of `rows`, and
 * `result` may be that one. `top_bit` has a torus's last column, or is -1. `inside` masks the result,
 * unless it is NULL. */
static TARGET void step_isotropic(const Rule *rule, const vec *rows, int64_t count, int words, int top_bit,
                                  const vec *inside, vec *result) {
    vec wide[4 * STRIDE], next[TOGETHER];
    for (int64_t y = 0; y < count; y += TOGETHER, rows += TOGETHER * words, result += TOGETHER * words) {
        int together = (int)smaller(TOGETHER, count - y);
        UNROLLED for (int row = 0; row < 4; row++) widen(rows + smaller(row, together + 1) * words, words, top_bit, wide + row * STRIDE);
        for (int i = 0; i < words; i++) {
            next_two(rule, wide + i, next);
            result[i] = inside ? next[0] & inside[i] : next[0];
            if (together > 1) result[words + i] = inside ? next[1] & inside[i] : next[1];
        }
    }
}
