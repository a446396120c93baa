/* A thread pool that distributes numbered jobs, with work stealing.
 *
 * A pool lasts for one call into the engine. No thread outlives the call, so a fork never copies
 * a running pool, and simulations share nothing with each other. */
#ifndef LIFE_POOL_H
#define LIFE_POOL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_THREADS = 256 };

/* Run one job. `scratch` is memory private to the thread. It is on the heap, because the calling
 * thread may have a small stack. */
typedef void JobFunction(void *context, void *scratch, int64_t job);

/* One thread's range of jobs. A thread steals from other queues only when its own is empty, so
 * it mostly gets the part of the grid that its cache already holds. Jobs are claimed by ticket.
 * Ticket numbers keep rising from one round to the next, so a thread that wakes late cannot
 * claim a stale job. */
typedef struct {
    _Alignas(64) _Atomic int64_t taken;
    _Atomic int64_t offered, ticket_to_job;
} Queue;

typedef struct {
    JobFunction *work;
    void *context, *caller_scratch;
    size_t scratch_bytes;
    _Atomic int64_t rounds; /* the number of calls to pool_run() so far */
    _Atomic int spawned, started;
    _Atomic bool stopping;
    _Alignas(64) _Atomic int64_t unfinished;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t workers[MAX_THREADS];
    Queue queues[MAX_THREADS];
} Pool;

/* Initialise a pool, without starting threads. Returns false if memory ran out; do not call
 * pool_join() then. */
bool pool_start(Pool *pool, JobFunction *work, void *context, size_t scratch_bytes);

/* Run jobs 0 to `jobs` - 1 and wait for them. Workers are spawned until there are `threads`
 * threads, including the caller. */
void pool_run(Pool *pool, int64_t jobs, int threads);

/* Stop the workers, and free the pool's resources. */
void pool_join(Pool *pool);

#endif
