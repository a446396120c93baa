/* Plays soups to their ends, and cuts what is left into shapes that are proved to be periodic. */
#ifndef LIFE_SOUP_H
#define LIFE_SOUP_H

#include "pass.h"

typedef struct Player Player;

/* `glue` is the rule under which a cell lives if it is live, or if some of its neighbours alone would
 * give it birth. Both this and new_player() may run out of memory. */
Player *new_player(const Kernel *kernel, const Rule *rule, const Rule *glue, int most_generations);
void free_player(Player *player);

typedef enum { SETTLED, UNSURE, OUTGROWN, EXPLODED, OUT_OF_MEMORY, PLAY_ON } Outcome;

/* The rows have a bit for each cell, from the lowest. `last_awake` gets the last generation in which
 * anything was played, so a soup that has settled had done so by then. */
Outcome play_soup(Player *player, const uint8_t *rows, int row_bytes, int height, uint32_t number, int *last_awake);

/* The shapes of all the soups that have settled. Each is a word with its soup's number in the high
 * half and its height in the low one, and then a word for each row. */
const uint64_t *shapes_found(const Player *player, size_t *words);

#endif
