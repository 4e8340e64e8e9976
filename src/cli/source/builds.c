#include "cli/source/builds.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/source/output.h"

enum {
    USUAL_TIMEOUT_MS = 30 * 60 * 1000,
    MOST_AT_ONCE = 32,
    MOST_ON_DRIVERS = 4, /* each takes a context's worth of the device's memory */
    MOST_LOG_LINES = 200,
    LARGEST_OUTPUT = 1024 * MIB,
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

static const char *about_source(const Source *source, Build *build, const char *format,
                                va_list arguments)
{
    Error text;
    vsnprintf(text.message, sizeof text.message, format, arguments);
    return arena_format(&build->kernels.arena, "%s: %s", source->path, text.message);
}

void build_fail(const Source *source, Build *build, Status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *APPEND(&build->kernels.problems) = about_source(source, build, format, arguments);
    va_end(arguments);
    build->status = status;
}

void build_note(const Source *source, Build *build, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *APPEND(&build->kernels.notes) = about_source(source, build, format, arguments);
    va_end(arguments);
}

/* NVIDIA's <kernel> and the workspace's paths become the names that the user knows. */
static const char *with_own_paths(const Source *source, const char *line, Arena *arena)
{
    if (text_starts_with(line, "<kernel>:"))
        return arena_format(arena, "%s%s", source->path, strchr(line, ':'));
    const char *found = strstr(line, source->workspace.path);
    if (!found)
        return line;
    const char *name = found + strlen(source->workspace.path), *slash = strrchr(source->path, '/');
    int before = (int)(found - line), folder = slash ? (int)(slash + 1 - source->path) : 0;
    if (source->copy && text_starts_with(found, source->copy))
        return arena_format(arena, "%.*s%s%s", before, line, source->path,
                            found + strlen(source->copy));
    if (text_starts_with(name, "/beside/"))
        return arena_format(arena, "%.*s%.*s%s", before, line, folder, source->path,
                            name + strlen("/beside/"));
    return line;
}

void build_show_log(const Source *source, Build *build, const char *log)
{
    KernelSet *set = &build->kernels;
    int64_t lines = 0;
    char *rest = arena_string(&set->arena, log);
    for (const char *line; (line = strsep(&rest, "\r\n"));) {
        bool was_asked_for =
            text_starts_with(line, "ptxas info") || strstr(line, " bytes stack frame, ");
        if (*line && !was_asked_for && ++lines <= MOST_LOG_LINES)
            *APPEND(&set->notes) = with_own_paths(source, line, &set->arena);
    }
    if (lines > MOST_LOG_LINES)
        build_note(source, build, "the log has %s more",
                   counted(lines - MOST_LOG_LINES, "line").text);
}

void build_read_output(Source *source, Build *build, const char *compiler)
{
    Child *child = &build->request.child;
    Writer binary = writer_to_memory();
    Error error;
    if (!child_succeeded(child, &error)) {
        build_fail(source, build, STATUS_BAD_INPUT, "the build for %s failed: %s %s",
                   build->device->arch, compiler, error.message);
        build_show_log(source, build, writer_text(&child->streams[STREAM_OUTPUT]));
        build_show_log(source, build, writer_text(&child->streams[STREAM_ERRORS]));
    } else if (!read_whole_file(build->output, LARGEST_OUTPUT, &binary, &error)) {
        build_fail(source, build, STATUS_BAD_INPUT, "cannot read what %s made: %s", compiler,
                   error.message);
    } else {
        output_read(source->path, build->device->arch, binary.data, binary.length, &build->kernels);
    }
    unlink(build->output);
    writer_free(&binary);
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
