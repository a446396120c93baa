/* The checksums of a grid's generations so far, in a hash table. */
#ifndef LIFE_HISTORY_H
#define LIFE_HISTORY_H

#include <stdlib.h>

#include "layout.h"

enum { BUCKET_BITS = 12, LONGEST_HISTORY = 1 << 15 };

/* The generations in one bucket form a list. A link is a generation plus one, or 0 for the end. */
typedef struct {
    int64_t seen_at; /* the earlier generation that was matched, or -1 */
    uint16_t first[1 << BUCKET_BITS];
    struct {
        uint64_t checksum;
        uint16_t next;
    } generations[];
} History;

static inline void forget_all(History *history) { *history = (History){.seen_at = -1}; }

/* With room for generations 0 to `last`, which is at most LONGEST_HISTORY. NULL if memory ran out. */
static inline History *new_history(int64_t last) {
    History *history = malloc(sizeof *history + ((size_t)last + 1) * sizeof *history->generations);
    if (history) forget_all(history);
    return history;
}

/* If it has not been seen, it is added. */
static inline bool has_been_seen(History *history, uint64_t checksum, int64_t generation) {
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
