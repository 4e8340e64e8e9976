#include "cli/source/builds.h"

#include <poll.h>
#include <stdlib.h>

enum {
    USUAL_TIMEOUT_MS = 30 * 60 * 1000,
    MOST_AT_ONCE = 32,
    MOST_ON_DRIVERS = 4, /* each takes a context's worth of the device's memory */
};

int64_t build_timeout_ms(const Source *source)
{
    return known_or(source->options->timeout_ms, USUAL_TIMEOUT_MS);
}

void build_start_compiler(Source *source, Build *build, Arguments *command)
{
    const char *environment[] = {arena_format(&source->arena, "TMPDIR=%s", source->workspace.path),
                                 NULL};
    *APPEND(command) = NULL;
    child_start(&build->request.child, &(ChildSpec){.arguments = command->items,
                                                    .environment = environment,
                                                    .timeout_ms = build_timeout_ms(source)});
    build->running = true;
    free((void *)command->items);
}

static bool has_ended(Build *build)
{
    return build->asks_driver ? request_step(&build->request) : child_step(&build->request.child);
}

static void stop(Build *build)
{
    request_free(&build->request);
    build->request = (DriverRequest){0};
    build->running = false;
}

static void advance(Source *source, Build *build)
{
    while (build->running && has_ended(build)) {
        bool finished = build->toolchain->finish(source, build);
        stop(build);
        if (finished)
            break;
        build->attempt++;
        build->toolchain->start(source, build);
    }
}

static size_t most_at_once(const Build *build)
{
    return smaller(usable_cores(),
                   build->toolchain == &driver_toolchain ? MOST_ON_DRIVERS : MOST_AT_ONCE);
}

/* What fails under one cap would only fail again under the next. */
static bool is_doomed(const Build *builds, size_t index)
{
    for (size_t i = index; i-- > 0 && builds[i].targets == builds[index].targets;)
        if (builds[i].status)
            return true;
    return false;
}

bool builds_run(Source *source, Build *builds, size_t count)
{
    struct pollfd watched[1 + MOST_AT_ONCE] = {{source->workspace.interrupt, POLLIN}};
    for (size_t started = 0; !watched[0].revents;) {
        size_t running = 0;
        for (size_t i = 0; i < count; i++) {
            if (i == started) {
                if (running >= most_at_once(&builds[i]))
                    break;
                if (!is_doomed(builds, started++))
                    builds[i].toolchain->start(source, &builds[i]);
            }
            advance(source, &builds[i]);
            if (builds[i].running)
                watched[++running] = (struct pollfd){builds[i].request.child.fd, POLLIN};
        }
        if (!running)
            return true;
        poll(watched, 1 + running, -1);
    }
    for (size_t i = 0; i < count; i++)
        if (builds[i].running)
            stop(&builds[i]);
    return false;
}
