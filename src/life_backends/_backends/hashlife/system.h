/* Compiler built-ins and system calls that the Cython code needs. */
#include "pages.h"

#define prefetch(address) __builtin_prefetch(address)
#define popcount(word) __builtin_popcount(word)
