/* A parallel loop that nests: any loop with parts to spare takes on the cores that are idle. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "base/child.h"
#include "kernels/parts.h"

enum { MAX_THREADS = 32 };

typedef struct {
    const Reading *reading;
    PartReader *read_part;
    const void *context;
    size_t count;
    atomic_size_t next;
    KernelSet *sets;
} Loop;

static atomic_int busy_helpers;
static int helper_limit;

static void count_cores(void)
{
    helper_limit = smaller(usable_cores(), MAX_THREADS) - 1;
}

static bool claim_core(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_cores);
    int busy = busy_helpers;
    while (busy < helper_limit)
        if (atomic_compare_exchange_weak(&busy_helpers, &busy, busy + 1))
            return true;
    return false;
}

bool start_reader_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    /* The program's signal handlers expect its own threads. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, READER_STACK_SIZE);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

/* Reads parts until none is left, then gives up its core. Each thread starts at most one more,
   which keeps the loop growing for as long as cores fall idle. */
static void *work(void *argument)
{
    Loop *loop = argument;
    pthread_t helper;
    bool helped = false;
    for (size_t i; (i = loop->next++) < loop->count && !reading_cancelled(loop->reading);) {
        if (!helped && i + 1 < loop->count && claim_core()) {
            helped = start_reader_thread(&helper, work, loop);
            busy_helpers -= !helped;
        }
        Reading part = *loop->reading;
        part.set = &loop->sets[i];
        loop->read_part(&part, i, loop->context);
    }
    busy_helpers--;
    if (helped)
        pthread_join(helper, NULL);
    return NULL;
}

/* Most loops have one part, whose kernels need not be copied. */
static void adopt_part(KernelSet *set, KernelSet *part)
{
    KernelSet results = *part;
    if (!set->kernels.count) {
        results.kernels = set->kernels;
        set->kernels = part->kernels;
    }
    kernel_set_adopt(set, &results);
}

void reading_parts(Reading *reading, size_t count, PartReader *read_part, const void *context)
{
    Loop loop = {reading, read_part, context, count, .sets = allocate(count, sizeof(KernelSet))};
    work(&loop);
    busy_helpers++;
    for (size_t i = 0; i < count; i++)
        adopt_part(reading->set, &loop.sets[i]);
    free(loop.sets);
}
