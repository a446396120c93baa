/* Threads that share out numbered jobs.
 *
 * A pool lasts for one call into the engine. No thread outlives the call, so a
 * fork finds nothing half-owned, and simulations share nothing with each other.
 */
#ifndef LIFE_POOL_H
#define LIFE_POOL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_THREADS = 256 };

/* `scratch` is the thread's own memory. It is not on the stack, of which a caller may have little. */
typedef void Work(void *context, void *scratch, int64_t job);

/* Each thread has its own range of the jobs, and turns to the others' only when that is done.
 * So it mostly gets the part of the grid that its cache already holds. Jobs have tickets,
 * numbered on from one round to the next, so a thread that wakes late cannot take a stale one. */
typedef struct {
    _Alignas(64) _Atomic int64_t taken;
    _Atomic int64_t offered, ticket_to_job;
} Queue;

typedef struct {
    Work *work;
    void *context, *callers_scratch;
    size_t scratch_bytes;
    _Atomic int64_t rounds;
    _Atomic int spawned, started;
    _Atomic bool stopping;
    _Alignas(64) _Atomic int64_t unfinished;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t helpers[MAX_THREADS];
    Queue queues[MAX_THREADS];
} Pool;

/* Returns false if memory ran out. There is then nothing to join. */
bool pool_start(Pool *pool, Work *work, void *context, size_t scratch_bytes);
/* Do jobs 0 to `jobs` - 1 on the calling thread and helpers, spawning up to `threads` in all. */
void pool_run(Pool *pool, int64_t jobs, int threads);
void pool_join(Pool *pool);

#endif
