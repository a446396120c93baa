/* Vector types for kernel.h and the isa_*.c files, which define LANES and TARGET first. */
#include "pass.h"

#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 8")
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vec){__VA_ARGS__})
#endif

typedef uint64_t vec __attribute__((vector_size(8 * LANES)));
/* One Row, as a value. */
typedef uint64_t quad __attribute__((vector_size(sizeof(Row)), may_alias));

/* One row of LANES unrelated tiles. In memory each tile's words are together. To play them,
 * to_words() turns that round so that each lane of a vector is one tile; to_tiles() undoes it. */
typedef union {
    quad tile[LANES];
    vec word[WORDS];
} Line;
