/* One generation of some rows of a window. Included by kernel.h, once for each instruction set. */
#include <string.h>

#include "adder.h"

#ifdef TERNARY /* AVX-512 has 32 registers, which hold everything */
#define FORGET_MEMORY() (void)0
#else /* with 16, the adders need them all; so rows are loaded again, which is free */
#define FORGET_MEMORY() __asm__("" ::: "memory")
#endif

#include "isotropic.h"

/* Word i of the middle one of three lines, a generation on. sums[i + 1] is that word's own column. */
INLINE vec next_word(Circuit circuit, const Line *lines, const Sum sums[WORDS + 2], int i, const vec *const *term) {
    Sum outer = sums[i % 2 ? i + 2 : i], left = sums[(i & ~1) + 1], right = sums[(i | 1) + 1];
    if (circuit != CONWAY) return any_counts(outer, left, right, term, i, circuit == ANY_COUNTS);
#ifdef TERNARY
    return conway_in_six(sums[i], sums[i + 2], lines[0].word[i], lines[1].word[i], lines[2].word[i]);
#else
    return conway(outer, left, right, lines[1].word[i]);
#endif
}

/* Each line up to `end` is replaced by what the one after it becomes, so this works in place.
 * Meanwhile, as many rows of `needed_soon` are drawn into the cache. `inside` is NULL where no lane
 * is at a dead edge. That and the circuit are known when this is inlined. */
INLINE void step_with(Circuit circuit, Terms *terms, const vec *inside, Line *line, const Line *end, const Row *needed_soon) {
    const vec *term[TERMS];
    if (circuit != CONWAY) memcpy(term, terms->term, sizeof term);
    for (; line < end; line++) {
        __builtin_prefetch(needed_soon++);
        Sum sums[WORDS + 2];
        UNROLLED for (int i = 0; i < WORDS; i++) {
            sums[i + 1] = add(line[0].word[i], line[1].word[i], line[2].word[i]);
            if (circuit != CONWAY) note_cells(terms, i, line[1].word[i]);
        }
        sums[0] = (Sum){sums[WORDS].ones << 1, sums[WORDS].twos << 1};
        sums[WORDS + 1] = (Sum){sums[1].ones >> 1, sums[1].twos >> 1};
        FORGET_MEMORY();
        UNROLLED for (int i = 0; i < WORDS; i++) {
            vec next = next_word(circuit, line, sums, i, term);
            line[0].word[i] = inside ? next & inside[i] : next;
        }
        FORGET_MEMORY();
    }
}

INLINE void step_within(const vec *inside, const Rule *rule, Terms *terms, Line *line, const Line *end, const Row *needed_soon) {
    switch (rule->circuit) {
    case CONWAY: step_with(CONWAY, terms, inside, line, end, needed_soon); break;
    case FEWER_TERMS: step_with(FEWER_TERMS, terms, inside, line, end, needed_soon); break;
    case ANY_COUNTS: step_with(ANY_COUNTS, terms, inside, line, end, needed_soon); break;
    case ISOTROPIC: step_isotropic(rule, line->word, end - line, WORDS, -1, inside, line->word); break;
    }
}
