/* The thread pool that pool.h describes. */
#include "pool.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Waking a sleeping thread takes longer than the gap between two passes, so idle threads poll. */
enum { POLLS_BEFORE_SLEEP = 2000, STACK_BYTES = 1 << 20 };

/* Claim and run jobs until the queue is empty. Returns the number that this thread ran. */
static int64_t drain(Pool *pool, Queue *queue, void *scratch) {
    int64_t done = 0;
    for (int64_t ticket = queue->taken; ticket < queue->offered;) {
        if (!atomic_compare_exchange_weak(&queue->taken, &ticket, ticket + 1)) continue;
        pool->work(pool->context, scratch, ticket++ + queue->ticket_to_job);
        done++;
    }
    return done;
}

static void notify_all(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

/* Drain the queue numbered `own`, and then steal from the other queues. */
static void run_jobs(Pool *pool, int own, void *scratch) {
    int64_t done = 0;
    for (int i = 0, in_use = pool->spawned + 1; i < in_use; i++)
        done += drain(pool, &pool->queues[(own + i) % in_use], scratch);
    if (done && !(pool->unfinished -= done)) notify_all(pool);
}

static bool should_wake(Pool *pool, int64_t seen_rounds) {
    return pool->rounds > seen_rounds || pool->stopping;
}

static bool round_is_over(Pool *pool, int64_t seen_rounds) {
    (void)seen_rounds;
    return !pool->unfinished;
}

/* Wait for a condition, first by polling and then by sleeping. */
static void wait_until(Pool *pool, bool condition(Pool *, int64_t), int64_t seen_rounds) {
    for (int poll = 0; poll < POLLS_BEFORE_SLEEP; poll++) {
        if (condition(pool, seen_rounds)) return;
        sched_yield();
    }
    pthread_mutex_lock(&pool->lock);
    while (!condition(pool, seen_rounds)) pthread_cond_wait(&pool->changed, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static void *run_worker(void *argument) {
    Pool *pool = argument;
    int own = ++pool->started;
    void *scratch = malloc(pool->scratch_bytes);
    /* A worker that gets no scratch memory exits, and the other threads steal its jobs. */
    while (scratch && !pool->stopping) {
        int64_t seen_rounds = pool->rounds;
        run_jobs(pool, own, scratch);
        wait_until(pool, should_wake, seen_rounds);
    }
    free(scratch);
    return NULL;
}

/* Start one more worker. Returns false if the system refuses. */
static bool spawn(Pool *pool) {
    pool->queues[pool->spawned + 1] = (Queue){0};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    /* The default stack would count 8 MB against a ulimit. */
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = pthread_create(&pool->workers[pool->spawned], &attributes, run_worker, pool);
    pthread_attr_destroy(&attributes);
    return !error;
}

bool pool_start(Pool *pool, JobFunction *work, void *context, size_t scratch_bytes) {
    /* A call can be very short, so each queue is cleared only when it is needed. */
    memset(pool, 0, offsetof(Pool, workers));
    pool->work = work;
    pool->context = context;
    pool->scratch_bytes = scratch_bytes;
    if (!(pool->caller_scratch = malloc(scratch_bytes))) return false;
    pool->queues[0] = (Queue){0};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    return true;
}

void pool_run(Pool *pool, int64_t jobs, int threads) {
    /* If the system refuses a thread, the others do its share. */
    while (pool->spawned + 1 < threads && spawn(pool)) pool->spawned++;
    pool->unfinished = jobs;
    for (int i = 0, in_use = pool->spawned + 1; i < in_use; i++) {
        Queue *queue = &pool->queues[i];
        int64_t first = jobs * i / in_use, end = jobs * (i + 1) / in_use;
        queue->ticket_to_job = first - queue->offered;
        queue->offered += end - first;
    }
    pool->rounds++;
    notify_all(pool);
    run_jobs(pool, 0, pool->caller_scratch);
    wait_until(pool, round_is_over, 0);
}

void pool_join(Pool *pool) {
    pool->stopping = true;
    notify_all(pool);
    for (int i = 0; i < pool->spawned; i++) pthread_join(pool->workers[i], NULL);
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->changed);
    free(pool->caller_scratch);
}
