/* Plain 64-bit words: any processor. */
#define LANES 1
#define TARGET
#include "lanes.h"

INLINE void to_words(const Line *from, Line *to) { *to = *from; }
#define to_tiles to_words

#include "kernel.h"
#include "leaves.h"
#include "whole.h"
#include "bytes.h"

const Kernel PORTABLE_KERNEL = {"portable", LANES, NULL, play, count, play_leaves, play_whole, play_bytes};
