/* The kernel for any processor. A vector is a single 64-bit word, so there is nothing to
 * transpose. */
#define LANES 1
#define TARGET
#include "vectors.h"

INLINE void transpose_to_words(const Line *from, Line *to) { *to = *from; }
#define transpose_to_tiles transpose_to_words

#include "template.h"

const Kernel PORTABLE_KERNEL = KERNEL("portable", NULL);
