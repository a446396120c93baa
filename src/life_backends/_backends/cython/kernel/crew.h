/* Threads that share out numbered jobs.
 *
 * A crew lasts for one call into the engine. No thread outlives the call, so a
 * fork finds nothing half-owned, and simulations share nothing with each other.
 */
#ifndef LIFE_CREW_H
#define LIFE_CREW_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_THREADS = 256 };

/* `next` is the job that the same thread will do next, or -1 if that is not known. */
typedef void Work(void *context, int64_t job, int64_t next);

typedef struct {
    Work *work;
    void *context;
    /* Jobs have tickets, numbered on from one round to the next, so that a
     * thread that wakes late can never take a job of a round that is over. */
    _Alignas(64) _Atomic int64_t taken;
    _Alignas(64) _Atomic int64_t finished;
    _Alignas(64) _Atomic int64_t offered;
    _Atomic int64_t first_of_round;
    _Atomic int hired;
    _Atomic bool dismissed;
    pthread_mutex_t lock;
    pthread_cond_t news;
    pthread_t helpers[MOST_THREADS];
} Crew;

void crew_start(Crew *crew, Work *work, void *context);
/* Do jobs 0 to `jobs` - 1 on the calling thread and helpers, hiring up to `threads` in all. */
void crew_run(Crew *crew, int64_t jobs, int threads);
void crew_dismiss(Crew *crew);

#endif
