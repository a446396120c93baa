/* One generation of a window. Included by kernel.h, once for each instruction set. */
#include <string.h>

#include "adder.h"

#ifdef TERNARY /* AVX-512 has 32 registers, which hold everything */
#define FORGET_MEMORY() (void)0
#define IN_MEMORY
#else /* with 16, the adders need them all; so rows are loaded again, which is free */
#define FORGET_MEMORY() __asm__("" ::: "memory")
#define IN_MEMORY volatile
#endif

/* From the sums of each column of three cells to the new row. `term` is NULL for B3/S23, and
 * `inside` where no lane is at a dead edge; both are known when this is inlined. */
INLINE void finish_row(const Sum sums[WORDS], const Line *cells, Line *result,
                       const vec *const *term, int column, const vec *inside) {
    Sum before = {sums[WORDS - 1].ones << 1, sums[WORDS - 1].twos << 1};
    Sum after = {sums[0].ones >> 1, sums[0].twos >> 1};
    Sum outer[WORDS] = {before, sums[2], sums[1], after};
    UNROLLED for (int i = 0; i < WORDS; i++) {
        Sum left = sums[i & ~1], right = sums[i | 1];
        vec next = term ? any_rule(outer[i], left, right, term, column + i)
                        : conway(outer[i], left, right, cells->word[i]);
        result->word[i] = inside ? next & inside[i] : next;
    }
}

/* Works in place on an even number of rows. The first and the last lack a neighbour and drop out,
 * so row y + 1 becomes row y. Meanwhile, as many rows of `needed_soon` are drawn into the cache. */
INLINE void step(Line *window, int64_t rows, Terms *terms, const vec *inside, const Row *needed_soon) {
    const vec *term[TOTALS];
    if (terms) memcpy(term, terms->term, sizeof term);
    for (Line *line = window; line < window + rows - 2; line += 2, needed_soon += 2) {
        __builtin_prefetch(needed_soon, 0, 2);
        UNROLLED for (int i = 0; terms && i < 2 * WORDS; i++)
            note_cells(terms, i, line[1 + i / WORDS].word[i % WORDS]);
        /* Two rows at a time, since they share the gates that add the middle two. */
        Sum upper[WORDS];
        IN_MEMORY Sum waiting[WORDS]; /* to leave the registers to the upper row */
        UNROLLED for (int i = 0; i < WORDS; i++) {
            upper[i] = add(line[0].word[i], line[1].word[i], line[2].word[i]);
            Sum lower = add(line[3].word[i], line[1].word[i], line[2].word[i]);
            waiting[i].ones = lower.ones;
            waiting[i].twos = lower.twos;
        }
        FORGET_MEMORY();
        finish_row(upper, &line[1], &line[0], terms ? term : NULL, 0, inside);
        FORGET_MEMORY();
        Sum lower[WORDS];
        UNROLLED for (int i = 0; i < WORDS; i++) lower[i] = (Sum){waiting[i].ones, waiting[i].twos};
        finish_row(lower, &line[2], &line[1], terms ? term : NULL, WORDS, inside);
        FORGET_MEMORY();
    }
}
