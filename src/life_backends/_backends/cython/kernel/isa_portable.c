/* Plain 64-bit words: any processor. */
#define LANES 1
#define TARGET
#include "lanes.h"

INLINE void to_words(const Line *from, Line *to) { *to = *from; }
#define to_tiles to_words

#include "template.h"

const Kernel PORTABLE_KERNEL = KERNEL("portable", NULL);
