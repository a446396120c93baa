/* The kernel for 128-bit vectors, which every x86-64 (SSE2) and 64-bit Arm (NEON) processor has. */
#if defined(__x86_64__) || defined(__aarch64__)
#define LANES 2
#define TARGET
#include "vectors.h"

#define LOW(a, b) SHUFFLE(a, b, 0, 2)
#define HIGH(a, b) SHUFFLE(a, b, 1, 3)

/* See Line in vectors.h for the two layouts. */
INLINE void transpose_to_words(const Line *from, Line *to) {
    const vec *v = from->word;
    *to = (Line){.word = {LOW(v[0], v[2]), HIGH(v[0], v[2]), LOW(v[1], v[3]), HIGH(v[1], v[3])}};
}

INLINE void transpose_to_tiles(const Line *from, Line *to) {
    const vec *v = from->word;
    *to = (Line){.word = {LOW(v[0], v[1]), LOW(v[2], v[3]), HIGH(v[0], v[1]), HIGH(v[2], v[3])}};
}

#include "template.h"

#ifdef __x86_64__
const Kernel VECTOR_128_KERNEL = KERNEL("sse2", NULL);
#else
const Kernel VECTOR_128_KERNEL = KERNEL("neon", NULL);
#endif
#endif
