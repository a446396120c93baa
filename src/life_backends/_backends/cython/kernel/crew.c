#include "crew.h"

#include <sched.h>
#include <stddef.h>
#include <string.h>

/* Waking a sleeping thread takes longer than the gap between two passes, so idle threads poll. */
enum { POLLS_BEFORE_SLEEP = 2000, STACK_BYTES = 1 << 20 };

static int64_t empty_share(Crew *crew, Share *share) {
    int64_t done = 0;
    for (int64_t ticket = share->taken; ticket < share->offered;) {
        if (!atomic_compare_exchange_weak(&share->taken, &ticket, ticket + 1)) continue;
        int64_t job = ticket++ + share->ticket_to_job;
        crew->work(crew->context, job, ticket < share->offered ? job + 1 : -1);
        done++;
    }
    return done;
}

static void announce(Crew *crew) {
    pthread_mutex_lock(&crew->lock);
    pthread_cond_broadcast(&crew->news);
    pthread_mutex_unlock(&crew->lock);
}

static void do_jobs(Crew *crew, int own) {
    int64_t done = 0;
    for (int i = 0, team = crew->hired + 1; i < team; i++)
        done += empty_share(crew, &crew->shares[(own + i) % team]);
    if (done && !(crew->unfinished -= done)) announce(crew);
}

static bool has_news(Crew *crew, int64_t seen) { return crew->rounds > seen || crew->dismissed; }
static bool round_is_over(Crew *crew, int64_t seen) { return (void)seen, !crew->unfinished; }

static void wait_until(Crew *crew, bool condition(Crew *, int64_t), int64_t seen) {
    for (int poll = 0; poll < POLLS_BEFORE_SLEEP; poll++) {
        if (condition(crew, seen)) return;
        sched_yield();
    }
    pthread_mutex_lock(&crew->lock);
    while (!condition(crew, seen)) pthread_cond_wait(&crew->news, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

static void *help(void *argument) {
    Crew *crew = argument;
    int own = ++crew->arrived;
    while (!crew->dismissed) {
        int64_t seen = crew->rounds;
        do_jobs(crew, own);
        wait_until(crew, has_news, seen);
    }
    return NULL;
}

static bool hire(Crew *crew) {
    crew->shares[crew->hired + 1] = (Share){0};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES); /* the kernel's window is on the stack */
    int error = pthread_create(&crew->helpers[crew->hired], &attributes, help, crew);
    pthread_attr_destroy(&attributes);
    return !error;
}

void crew_start(Crew *crew, Work *work, void *context) {
    memset(crew, 0, offsetof(Crew, helpers)); /* shares are cleared as needed: calls can be tiny */
    crew->work = work;
    crew->context = context;
    crew->shares[0] = (Share){0};
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->news, NULL);
}

void crew_run(Crew *crew, int64_t jobs, int threads) {
    /* If the system refuses a thread, the others do its share. */
    while (crew->hired + 1 < threads && hire(crew)) crew->hired++;
    crew->unfinished = jobs;
    for (int i = 0, team = crew->hired + 1; i < team; i++) {
        Share *share = &crew->shares[i];
        int64_t first = jobs * i / team, end = jobs * (i + 1) / team;
        share->ticket_to_job = first - share->offered;
        share->offered += end - first;
    }
    crew->rounds++;
    announce(crew);
    do_jobs(crew, 0);
    wait_until(crew, round_is_over, 0);
}

void crew_dismiss(Crew *crew) {
    crew->dismissed = true;
    announce(crew);
    for (int i = 0; i < crew->hired; i++) pthread_join(crew->helpers[i], NULL);
    pthread_mutex_destroy(&crew->lock);
    pthread_cond_destroy(&crew->news);
}
