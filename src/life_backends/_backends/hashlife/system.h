/* What Cython has no words for. */
#include "pages.h"

#define prefetch(address) __builtin_prefetch(address)
#define popcount(word) __builtin_popcount(word)
