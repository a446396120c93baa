/* The interface of the census's C code. It runs a soup (a random starting pattern) until the
 * soup settles, and splits the remaining cells into shapes that are proved to be periodic. */
#ifndef LIFE_SOUP_H
#define LIFE_SOUP_H

#include "kernel.h"

/* The working memory for running soups one after another, and the shapes found so far. */
typedef struct SoupRunner SoupRunner;

/* Create a runner, or return NULL if memory ran out.
 *
 * `glue` is the rule that marks which cells interact: under it, a cell is live if it was live,
 * or if some subset of its live neighbours would cause a birth. Cells that such marks connect
 * belong to one shape. */
SoupRunner *new_runner(const Kernel *kernel, const Rule *rule, const Rule *glue,
                       int max_generations);
void free_runner(SoupRunner *runner);

typedef enum {
    SETTLED,  /* the soup became periodic, and its shapes were recorded */
    UNSURE,   /* an apparent repeat was not confirmed, or a shape is too large */
    OUTGROWN, /* the soup reached the field's edge or the generation limit */
    EXPLODED, /* as OUTGROWN but with a large population, or too many blocks are active */
    OUT_OF_MEMORY,
    RUNNING, /* used internally, and never returned */
} Outcome;

/* Run one soup, and record its shapes under `number`. `rows` has one bit per cell, lowest bit
 * first. `last_active` receives the last generation at which any block was active, which is an
 * upper bound on the lifespan of a soup that settles. */
Outcome run_soup(SoupRunner *runner, const uint8_t *rows, int row_bytes, int height,
                 uint32_t number, int *last_active);

/* Return the shapes of all the soups that have settled, and set `words` to the array's length.
 * Each shape is a header word, with the soup's number in the high half and the height in the low
 * half, followed by one word for each row. */
const uint64_t *shapes_found(const SoupRunner *runner, size_t *words);

#endif
