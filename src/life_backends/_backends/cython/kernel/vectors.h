/* Vector types and macros for the kernel template. The including isa_*.c file first defines
 * LANES, the number of 64-bit words in a vector, and TARGET, the attribute that enables its
 * instruction set. */
#include <string.h>

#include "kernel.h"

#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 8")
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vec){__VA_ARGS__})
#endif

/* Make the compiler reload rows from memory, which is free, instead of keeping them in
 * registers. With 16 registers, the adders need them all. AVX-512 has 32, which hold everything. */
#ifdef TERNARY
#define COMPILER_BARRIER() (void)0
#else
#define COMPILER_BARRIER() __asm__("" ::: "memory")
#endif

typedef uint64_t vec __attribute__((vector_size(8 * LANES)));
/* One Row as a vector value. */
typedef uint64_t row_vec __attribute__((vector_size(sizeof(Row)), may_alias));

/* One row from each of LANES unrelated tiles. On a board, the four words of each tile's row are
 * adjacent (`tile`). transpose_to_words() rearranges a line for stepping, so that each lane of a
 * vector belongs to one tile (`word`). transpose_to_tiles() reverses that. */
typedef union {
    row_vec tile[LANES];
    vec word[ROW_WORDS];
} Line;
