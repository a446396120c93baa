/* All of a kernel. An isa_*.c file includes this once it has defined to_words() and to_tiles(). */
#include "kernel.h"
#include "column.h"
#include "leaves.h"
#include "whole.h"
#include "arrays.h"
#include "stack.h"
#include "bytes.h"

#define KERNEL(name, runs_here) \
    {name, LANES, runs_here, play, count, play_leaves, play_column, play_whole, play_bytes, play_array, play_stack}
