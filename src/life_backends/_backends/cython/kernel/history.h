/* A hash table of the checksums of a grid's generations, for detecting a repeat. */
#ifndef LIFE_HISTORY_H
#define LIFE_HISTORY_H

#include <stdlib.h>

#include "layout.h"

enum { BUCKET_BITS = 12, MAX_HISTORY = 1 << 15 };

/* Each bucket is a linked list of generations. A link is a generation plus one, or 0 for the
 * end. */
typedef struct {
    int64_t seen_at; /* the earlier generation that was matched, or -1 */
    uint16_t first[1 << BUCKET_BITS];
    struct {
        uint64_t checksum;
        uint16_t next;
    } generations[];
} History;

static inline void clear_history(History *history) { *history = (History){.seen_at = -1}; }

/* Allocate a history for generations 0 to `last`, which is at most MAX_HISTORY. Returns NULL if
 * memory ran out. */
static inline History *new_history(int64_t last) {
    History *history = malloc(sizeof *history + ((size_t)last + 1) * sizeof *history->generations);
    if (history) clear_history(history);
    return history;
}

/* Return true and set `seen_at` if the checksum is already stored. Otherwise store it and return
 * false. */
static inline bool find_or_add_checksum(History *history, uint64_t checksum, int64_t generation) {
    uint16_t *first = &history->first[checksum * GOLDEN_RATIO >> (64 - BUCKET_BITS)];
    for (int link = *first; link; link = history->generations[link - 1].next)
        if (history->generations[link - 1].checksum == checksum) {
            history->seen_at = link - 1;
            return true;
        }
    history->generations[generation].checksum = checksum;
    history->generations[generation].next = *first;
    *first = (uint16_t)(generation + 1);
    return false;
}

#endif
