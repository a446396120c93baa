/* The kernel for AVX2, with 256-bit vectors. */
#ifdef __x86_64__
#define LANES 4
#define TARGET __attribute__((target("avx2,popcnt")))
#include "vectors.h"

/* A 4x4 transpose, which is its own inverse. See Line in vectors.h for the two layouts. */
INLINE void transpose_to_words(const Line *from, Line *to) {
    const vec *v = from->word;
    vec a = SHUFFLE(v[0], v[1], 0, 4, 2, 6), b = SHUFFLE(v[0], v[1], 1, 5, 3, 7);
    vec c = SHUFFLE(v[2], v[3], 0, 4, 2, 6), d = SHUFFLE(v[2], v[3], 1, 5, 3, 7);
    to->word[0] = SHUFFLE(a, c, 0, 1, 4, 5);
    to->word[1] = SHUFFLE(b, d, 0, 1, 4, 5);
    to->word[2] = SHUFFLE(a, c, 2, 3, 6, 7);
    to->word[3] = SHUFFLE(b, d, 2, 3, 6, 7);
}
#define transpose_to_tiles transpose_to_words

#include "template.h"

static bool runs_here(void) { return __builtin_cpu_supports("avx2"); }

const Kernel AVX2_KERNEL = KERNEL("avx2", runs_here);
#endif
