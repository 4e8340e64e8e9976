/* One run of a compiler or a driver for each device and register cap, side by side. */
#pragma once

#include "backends/request.h"
#include "cli/source/flags.h"
#include "cli/source/source.h"
#include "cli/source/workspace.h"

typedef struct {
    const char *path; /* as the user named it */
    SourceKind kind;
    Writer text;
    const Options *options;
    Arguments flags;
    Workspace workspace;
    const char *copy; /* what nvcc reads in place of a file with an odd name, or NULL */
    Arena arena;
} Source;

typedef struct Build Build;

/* A way to compile. */
typedef struct {
    /* Starts `child` for the build's `attempt`, or else fails the build. */
    void (*start)(Source *source, Build *build);
    /* Once it has ended: fills `kernels`, fails the build, or is false to ask for another attempt.
     */
    bool (*finish)(Source *source, Build *build);
} Toolchain;

struct Build {
    const Toolchain *toolchain;
    const Device *device;
    uint32_t targets;   /* all devices that it stands for */
    int32_t cap;        /* or UNKNOWN */
    const char *output; /* a name of its own in the workspace */

    size_t attempt;
    DriverRequest request; /* a compiler uses only its child */
    bool running, asks_driver;
    bool lacks_libraries; /* some clang knew the target, and found no device libraries for it */
    int32_t least_cap;    /* what ptxas raised the cap to, or 0 */

    Status status;
    KernelSet kernels;
};

extern const Toolchain cuda_toolchain, clang_toolchain, driver_toolchain;

/* False if a signal cut it short. */
bool builds_run(Source *source, Build *builds, size_t count);

int64_t build_timeout_ms(const Source *source);
/* Takes the words, which need no NULL at their end. */
void build_start_compiler(Source *source, Build *build, Arguments *command);
/* Both put the file's name in front. */
void build_fail(const Source *source, Build *build, Status status, const char *format, ...)
    PRINTF_LIKE(4);
void build_note(const Source *source, Build *build, const char *format, ...) PRINTF_LIKE(3);
/* Adds a log as notes. */
void build_show_log(const Source *source, Build *build, const char *log);
/* Reads what the compiler made, or reports how it failed. */
void build_read_output(Source *source, Build *build, const char *compiler);
