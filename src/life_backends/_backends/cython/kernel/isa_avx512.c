/* The kernel for AVX-512, whose ternary-logic instruction computes any bitwise function of three
 * vectors. A test can define TERNARY as an emulation, to run this file on any x86-64 processor. */
#ifdef __x86_64__
#define LANES 8
#ifdef TERNARY
#define TARGET
#define TWO_TILES(line, i) (line)->word[i]
static _Bool runs_here(void) { return 1; }
#else
#include <immintrin.h>
#define TARGET __attribute__((target("avx512f,popcnt")))
#define TERNARY(a, b, c, table) \
    (vec) _mm512_ternarylogic_epi64((__m512i)(a), (__m512i)(b), (__m512i)(c), table)
/* Join the rows of two tiles in one vector. The two halves have just been stored separately, so
 * a single 512-bit load would stall until both stores complete. */
#define TWO_TILES(line, i) \
    (vec) _mm512_inserti64x4(_mm512_castsi256_si512((__m256i)(line)->tile[2 * i]), \
                             (__m256i)(line)->tile[2 * i + 1], 1)
static _Bool runs_here(void) { return __builtin_cpu_supports("avx512f"); }
#endif
#include "vectors.h"

#define EVEN(a, b) SHUFFLE(a, b, 0, 2, 4, 6, 8, 10, 12, 14)
#define ODD(a, b) SHUFFLE(a, b, 1, 3, 5, 7, 9, 11, 13, 15)
#define LOW(a, b) SHUFFLE(a, b, 0, 8, 1, 9, 2, 10, 3, 11)
#define HIGH(a, b) SHUFFLE(a, b, 4, 12, 5, 13, 6, 14, 7, 15)

/* See Line in vectors.h for the two layouts. */
INLINE void transpose_to_words(const Line *from, Line *to) {
    vec v[] = {TWO_TILES(from, 0), TWO_TILES(from, 1), TWO_TILES(from, 2), TWO_TILES(from, 3)};
    vec a = EVEN(v[0], v[1]), b = EVEN(v[2], v[3]), c = ODD(v[0], v[1]), d = ODD(v[2], v[3]);
    *to = (Line){.word = {EVEN(a, b), EVEN(c, d), ODD(a, b), ODD(c, d)}};
}

INLINE void transpose_to_tiles(const Line *from, Line *to) {
    const vec *v = from->word;
    vec a = LOW(v[0], v[2]), b = HIGH(v[0], v[2]), c = LOW(v[1], v[3]), d = HIGH(v[1], v[3]);
    *to = (Line){.word = {LOW(a, c), HIGH(a, c), LOW(b, d), HIGH(b, d)}};
}

#include "template.h"

const Kernel AVX512_KERNEL = KERNEL("avx512", runs_here);
#endif
