#include "crew.h"

#include <sched.h>

/* Waking a sleeping thread takes longer than the gap between two passes, so idle threads poll. */
enum { POLLS_BEFORE_SLEEP = 2000, STACK_BYTES = 1 << 20 };

/* Take a run of tickets: long at first, for the cache's sake, and short at the end, for balance. */
static int64_t take(Crew *crew, int64_t *first) {
    *first = crew->taken;
    for (int64_t left; (left = crew->offered - *first) > 0;) {
        int64_t count = 1 + left / (2 * (crew->hired + 1));
        if (atomic_compare_exchange_weak(&crew->taken, first, *first + count)) return count;
    }
    return 0;
}

static void work_while_offered(Crew *crew) {
    for (int64_t first, count; (count = take(crew, &first));) {
        int64_t start = first - crew->first_of_round, end = start + count;
        for (int64_t job = start; job < end; job++)
            crew->work(crew->context, job, job + 1 < end ? job + 1 : -1);
        crew->finished += count;
    }
}

static bool has_news(Crew *crew) { return crew->taken < crew->offered || crew->dismissed; }
static bool round_is_over(Crew *crew) { return crew->finished == crew->offered; }

static void wait_until(Crew *crew, bool condition(Crew *)) {
    for (int poll = 0; poll < POLLS_BEFORE_SLEEP; poll++) {
        if (condition(crew)) return;
        sched_yield();
    }
    pthread_mutex_lock(&crew->lock);
    while (!condition(crew)) pthread_cond_wait(&crew->news, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

static void announce(Crew *crew) {
    pthread_mutex_lock(&crew->lock);
    pthread_cond_broadcast(&crew->news);
    pthread_mutex_unlock(&crew->lock);
}

static void *help(void *argument) {
    Crew *crew = argument;
    for (; !crew->dismissed; wait_until(crew, has_news)) {
        work_while_offered(crew);
        if (round_is_over(crew)) announce(crew);
    }
    return NULL;
}

static bool hire(Crew *crew) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES); /* the kernel's window is on the stack */
    int error = pthread_create(&crew->helpers[crew->hired], &attributes, help, crew);
    pthread_attr_destroy(&attributes);
    return !error;
}

void crew_start(Crew *crew, Work *work, void *context) {
    *crew = (Crew){.work = work, .context = context};
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->news, NULL);
}

void crew_run(Crew *crew, int64_t jobs, int threads) {
    crew->first_of_round = crew->offered;
    crew->offered += jobs;
    announce(crew);
    /* If the system refuses a thread, the others do its share. */
    while (crew->hired + 1 < threads && hire(crew)) crew->hired++;
    work_while_offered(crew);
    wait_until(crew, round_is_over);
}

void crew_dismiss(Crew *crew) {
    crew->dismissed = true;
    announce(crew);
    for (int i = 0; i < crew->hired; i++) pthread_join(crew->helpers[i], NULL);
    pthread_mutex_destroy(&crew->lock);
    pthread_cond_destroy(&crew->news);
}
