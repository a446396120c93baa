#ifdef __x86_64__
#define LANES 4
#define TARGET __attribute__((target("avx2,popcnt")))
#include "lanes.h"

INLINE void to_words(const Line *from, Line *to) {
    const vec *v = from->word;
    vec a = SHUFFLE(v[0], v[1], 0, 4, 2, 6), b = SHUFFLE(v[0], v[1], 1, 5, 3, 7);
    vec c = SHUFFLE(v[2], v[3], 0, 4, 2, 6), d = SHUFFLE(v[2], v[3], 1, 5, 3, 7);
    to->word[0] = SHUFFLE(a, c, 0, 1, 4, 5);
    to->word[1] = SHUFFLE(b, d, 0, 1, 4, 5);
    to->word[2] = SHUFFLE(a, c, 2, 3, 6, 7);
    to->word[3] = SHUFFLE(b, d, 2, 3, 6, 7);
}
#define to_tiles to_words

#include "template.h"

static bool runs_here(void) { return __builtin_cpu_supports("avx2"); }

const Kernel AVX2_KERNEL = KERNEL("avx2", runs_here);
#endif
