/* Answers each Trial of a job with a Measurement. OpenCL C has no clock, so the probe's spin grows
   from launch to launch until it lasts long enough for every group to start. */
#include "backends/opencl/measure/probe.h"
#include "base/child.h"

enum {
    GPU_SPIN_MS = 3,
    CPU_SPIN_MS = 100, /* the operating system has to schedule every worker thread */
    BUSY_CPU_SPIN_MS = 800,
    FIRST_ROUNDS = 256,
    MOST_ROUNDS = 1 << 30,
    MOST_GROWTH = 8,
    MOST_LAUNCHES = 32,
    CONFIRMATIONS = 2, /* launches of full length that find no more */
};

/* Aims a little past the time wanted, so as not to creep up on it. */
static int64_t longer_spin(int64_t rounds, int64_t spun_ms, int64_t wanted_ms)
{
    int64_t aimed = rounds * (wanted_ms + wanted_ms / 4 + 1) / larger(spun_ms, 1);
    return smaller(smaller(aimed, rounds * MOST_GROWTH), MOST_ROUNDS);
}

/* Fewer groups than a CPU has units may only mean that other work delays some of its threads. */
static int64_t next_spin_ms(const GroupProbe *probe, int64_t spin_ms, int64_t most)
{
    bool delayed = probe->type & CL_DEVICE_TYPE_CPU && most < probe->compute_units;
    return delayed ? smaller(2 * spin_ms, BUSY_CPU_SPIN_MS) : spin_ms;
}

static bool count_groups(const GroupProbe *probe, const Trial *trial, int64_t *most, Error *error)
{
    int64_t wanted_ms = probe->type & CL_DEVICE_TYPE_CPU ? CPU_SPIN_MS : GPU_SPIN_MS;
    int64_t rounds = FIRST_ROUNDS, overhead_ms = INT64_MAX;
    *most = 0;
    for (int launches = 0, confirmed = 0; launches < MOST_LAUNCHES && confirmed < CONFIRMATIONS;
         launches++) {
        int64_t groups, start_ms = monotonic_ms();
        if (!group_probe_run(probe, trial, rounds, &groups, error))
            return false;
        if (groups == 0)
            break;
        int64_t took_ms = monotonic_ms() - start_ms;
        overhead_ms = smaller(overhead_ms, took_ms);
        int64_t spun_ms = took_ms - overhead_ms;
        bool rose = groups > *most;
        *most = larger(*most, groups);

        if (spun_ms >= wanted_ms)
            wanted_ms = next_spin_ms(probe, wanted_ms, *most);
        if (spun_ms < wanted_ms)
            rounds = longer_spin(rounds, spun_ms, wanted_ms);
        confirmed = rose ? 0 : confirmed + (spun_ms >= wanted_ms);
    }
    return true;
}

bool opencl_measure(const Job *job, Error *error)
{
    GroupProbe probe = {0};
    if (!group_probe_open(job, &probe, error))
        return false;
    const Trial *trials = (const Trial *)job->payload;
    for (size_t i = 0; i < job->payload_size / sizeof *trials; i++) {
        Measurement found = measurement_new();
        if (!count_groups(&probe, &trials[i], &found.blocks, error))
            return false;
        job_send(&found, sizeof found);
    }
    return true;
}
