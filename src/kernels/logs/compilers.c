/* Only some of a kernel's lines name it, and parallel jobs mix theirs:

       ptxas info    : Compiling entry function 'k' for 'sm_90'
       ptxas info    : Function properties for k
           8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
       ptxas info    : Used 40 registers, used 1 barriers, 4096 bytes smem

   So a line without a name counts only when one kernel alone can be waiting for it. */
#include "kernels/logs/compilers.h"

#include <stdlib.h>

#include "base/text.h"
#include "kernels/logs/usage.h"

enum { NOBODY = -1 };

typedef LIST_OF(size_t) Indexes;

typedef struct Project {
    Indexes open;    /* kernels that wait for their figures */
    bool overlapped; /* parallel jobs have mixed their lines */

    int frames_owed; /* "Function properties" lines that wait for their stack frame */
    bool frames_tangled;
    ptrdiff_t frame_owner; /* NOBODY for a device function */

    /* Without -rdc, the device functions that a kernel calls are listed after it. With it, each
       is compiled alone, and from CUDA 12.8 on has a compile time of its own. */
    ptrdiff_t caller;
    bool after_device_function, prints_times;
    int32_t callee_spills;

    Indexes module; /* the kernels since the "gmem" line that starts a run of ptxas */
    bool module_is_relocatable, module_is_whole;
} Project;

static Project *project_of(Compilers *compilers, Cursor line)
{
    int32_t number = 0;
    Cursor prefix;
    if (take_through(&line, ">", &prefix)) {
        const char *blank = memrchr(prefix.at, ' ', cursor_length(prefix));
        Cursor word = {blank ? blank : prefix.at, prefix.end};
        take(&word, BYTE_ORDER_MARK);
        if (!take_number(&word, &number) || cursor_length(word))
            number = 0;
    }
    number %= MAX_PROJECTS;
    while (compilers->projects.count <= (size_t)number)
        *APPEND(&compilers->projects) = (Project){.frame_owner = NOBODY, .caller = NOBODY};
    return &compilers->projects.items[number];
}

static void credit_callee(Project *project, Log *log)
{
    int32_t spilled = project->callee_spills;
    project->callee_spills = 0;
    project->after_device_function = false;
    if (!spilled)
        return;
    Record *caller = project->caller == NOBODY ? NULL : &log->records.items[project->caller];
    if (caller && !project->overlapped && (caller->whole_program || project->prints_times)) {
        Kernel *kernel = &caller->kernel;
        kernel->spills = ANSWER_YES;
        if (kernel->spill_bytes != UNKNOWN)
            kernel->spill_bytes = smaller(kernel->spill_bytes + spilled, LARGEST_SIZE);
        return;
    }
    log->loose_spills = true;
    if (caller && caller->kernel.spills == ANSWER_NO) {
        caller->kernel.spills = ANSWER_UNKNOWN;
        caller->kernel.spill_bytes = UNKNOWN;
    }
}

static void read_compile_time(Project *project, Log *log)
{
    project->prints_times = true;
    if (!project->after_device_function)
        return;
    project->module_is_relocatable |= !project->overlapped;
    log->loose_spills |= project->callee_spills > 0;
    project->callee_spills = 0;
}

static void end_module(Project *project, Log *log, bool relocatable)
{
    credit_callee(project, log);
    bool unlinked = (relocatable || project->module_is_relocatable) && !project->module_is_whole;
    for (size_t i = 0; i < project->module.count; i++)
        log->records.items[project->module.items[i]].kernel.unlinked = unlinked;
    project->module.count = 0;
    project->module_is_relocatable = project->module_is_whole = false;
    project->caller = NOBODY;
}

static Record *open_kernel(Project *project, Log *log, Tool tool, Cursor symbol, int image)
{
    if (project->open.count == MAX_OPEN_KERNELS)
        log->refusal = "it names more than 256 kernels in a row without their \"Used\" lines";
    project->overlapped |= project->open.count > 0;
    *APPEND(&project->open) = log->records.count;
    return log_add(log, tool, symbol, image);
}

static bool read_entry(Project *project, Log *log, Cursor line)
{
    Cursor symbol;
    credit_callee(project, log);
    if (!take(&line, "'") || !take_through(&line, "'", &symbol) || !cursor_length(symbol) ||
        !take(&line, "for '"))
        return false;
    int image = log_take_image(log, &line);
    if (image == NO_IMAGE || !take(&line, "'"))
        return false;
    *APPEND(&project->module) = log->records.count;
    open_kernel(project, log, FROM_PTXAS, symbol, image);
    return true;
}

static bool starts_with_symbol(Cursor line, const char *symbol)
{
    size_t length = strnlen(symbol, cursor_length(line) + 1);
    if (length > cursor_length(line) || memcmp(line.at, symbol, length) != 0)
        return false;
    return length == cursor_length(line) || strchr(" \t\\\"", line.at[length]);
}

static void read_properties(Project *project, Log *log, Cursor line)
{
    credit_callee(project, log);
    take(&line, " ");
    Record *named = NULL;
    for (size_t i = 0; i < project->open.count; i++) {
        Record *record = &log->records.items[project->open.items[i]];
        if (record->described || !starts_with_symbol(line, record->kernel.symbol))
            continue;
        if (!named)
            named = record;
        else if (named->image != record->image)
            named->state = record->state = RECORD_TANGLED;
    }
    if (named)
        named->described = true;
    project->after_device_function = !named;
    project->frame_owner = named ? named - log->records.items : NOBODY;
    project->frames_tangled = project->frames_owed++ > 0;
}

static bool read_frame(Project *project, Log *log, Cursor before, Cursor line)
{
    int32_t frame, spilled;
    bool sound = last_number(before, &frame) && take(&line, ",") && take_number(&line, &spilled) &&
                 take(&line, "bytes spill stores");
    if (!project->frames_owed)
        return true;
    project->frames_owed--;
    if (!sound)
        return false;
    if (project->frames_tangled) {
        log->loose_spills |= spilled > 0;
    } else if (project->frame_owner == NOBODY) {
        project->callee_spills = spilled;
    } else {
        Kernel *kernel = &log->records.items[project->frame_owner].kernel;
        kernel->local_bytes = frame;
        kernel->spill_bytes = spilled;
        kernel->spills = spilled ? ANSWER_YES : ANSWER_NO;
    }
    return true;
}

static int take_target(Log *log, Cursor line)
{
    return take_through(&line, "(target:", NULL) ? log_take_image(log, &line) : NO_IMAGE;
}

/* Closes a kernel that the figures may belong to. Where there are several, all are tangled. */
static Record *close_kernel(Project *project, Log *log, Tool tool, int target)
{
    size_t *open = project->open.items, *first = NULL;
    /* The second round is for a log whose "Function properties" lines were filtered out. */
    for (int round = 0; round < 2 && !first; round++) {
        for (size_t i = 0; i < project->open.count; i++) {
            Record *record = &log->records.items[open[i]];
            if (record->tool != tool || (!round && !record->described) ||
                (tool == FROM_NVLINK && record->image != target))
                continue;
            if (first)
                record->state = log->records.items[*first].state = RECORD_TANGLED;
            else
                first = &open[i];
        }
    }
    if (!first)
        return NULL;
    Record *closed = &log->records.items[*first];
    *first = open[--project->open.count];
    return closed;
}

static bool read_usage(Project *project, Log *log, Tool tool, Cursor line)
{
    int32_t regs, figures[FIGURE_COUNT];
    bool sound =
        take_usage(line, &regs, figures) && (tool == FROM_PTXAS || figures[SMEM] != UNKNOWN);
    Record *record = close_kernel(project, log, tool, take_target(log, line));
    project->caller = NOBODY;
    if (!record && sound)
        mention(&log->stray, log->line);
    if (!record || record->state == RECORD_TANGLED)
        return sound;
    record->state = sound ? RECORD_COMPLETE : RECORD_DROPPED;
    if (!sound)
        return false;

    Kernel *kernel = &record->kernel;
    if (tool == FROM_PTXAS) {
        /* Only a whole program has a cumulative stack size. Every ptxas that counts barriers
           prints it unless it is zero. */
        record->whole_program = figures[STACK] != UNKNOWN;
        project->module_is_whole |= record->whole_program;
        project->module_is_relocatable |= figures[BARRIERS] != UNKNOWN && kernel->local_bytes > 0;
        project->caller = record - log->records.items;
    }
    kernel->regs = regs;
    kernel->barriers = figures[BARRIERS];
    kernel->static_smem = known_or(figures[SMEM], 0);
    kernel->local_bytes = larger(kernel->local_bytes, figures[STACK]);
    if (figures[LMEM] > 0)
        kernel->local_bytes = known_or(kernel->local_bytes, 0) + figures[LMEM];
    return true;
}

static bool read_ptxas(const Compilers *compilers, Project *project, Log *log, Cursor line)
{
    int32_t number;
    if (take(&line, "Used"))
        return read_usage(project, log, FROM_PTXAS, line);
    if (take(&line, "Compiling entry"))
        return take(&line, "function") && read_entry(project, log, line);
    if (take(&line, "Function properties for"))
        read_properties(project, log, line);
    else if (take(&line, "Compile time"))
        read_compile_time(project, log);
    else if (take_number(&line, &number) && take(&line, "bytes gmem"))
        end_module(project, log, compilers->relocatable);
    return true;
}

static bool read_nvlink(Project *project, Log *log, Cursor line)
{
    Cursor symbol;
    if (take(&line, "used"))
        return read_usage(project, log, FROM_NVLINK, line);
    if (!take(&line, "Function properties for"))
        return true;
    if (!take(&line, "'") || !take_through(&line, "'", &symbol) || !cursor_length(symbol))
        return false;
    Record *record = open_kernel(project, log, FROM_NVLINK, symbol, take_target(log, line));
    record->described = true;
    record->holds_reserve = ANSWER_YES;
    return true;
}

/* Moves past "ptxas info    :", or the "ptxas : info :" of Visual Studio's builds. */
static bool take_heading(Cursor *line, const char *tool, const char *kind, Cursor *prefix)
{
    for (Cursor rest = *line; take_through(&rest, tool, prefix);) {
        take(&rest, ":");
        if (take(&rest, kind)) {
            prefix->at = line->at;
            *line = rest;
            return true;
        }
    }
    return false;
}

static bool is_error(Cursor line, const char *tool)
{
    Cursor prefix;
    return take_heading(&line, tool, "error :", &prefix) ||
           take_heading(&line, tool, "fatal :", &prefix);
}

static bool asks_for_relocatable_code(Cursor line)
{
    return cursor_holds(line, " -dc ") || cursor_holds(line, "-rdc=true") ||
           cursor_holds(line, "-rdc true") || cursor_holds(line, " --device-c ") ||
           cursor_holds(line, "-device-code=true") || cursor_holds(line, "-device-code true");
}

void compilers_read_line(Compilers *compilers, Log *log, Cursor line)
{
    Cursor prefix, symbol;
    bool sound = true;
    if (take_heading(&line, "ptxas", "info :", &prefix)) {
        sound = read_ptxas(compilers, project_of(compilers, prefix), log, line) &&
                !take_heading(&line, "ptxas", "info :", &prefix);
    } else if (take_heading(&line, "nvlink", "info :", &prefix)) {
        sound = read_nvlink(project_of(compilers, prefix), log, line);
    } else if (take_through(&line, "bytes stack frame", &prefix)) {
        sound = read_frame(project_of(compilers, prefix), log, prefix, line);
    } else if (take_through(&line, "Stack size for entry function '", NULL)) {
        if (take_through(&line, "' cannot be statically determined", &symbol))
            log_add(log, FROM_STACK_WARNING, symbol, NO_IMAGE)->state = RECORD_DROPPED;
    } else if (is_error(line, "ptxas") || is_error(line, "nvlink")) {
        mention(&log->errors, log->line);
    } else if (!compilers->relocatable && asks_for_relocatable_code(line)) {
        for (size_t i = 0; i < compilers->projects.count; i++)
            end_module(&compilers->projects.items[i], log, false);
        compilers->relocatable = true;
    }
    if (!sound)
        mention(&log->damaged, log->line);
}

void compilers_finish(Compilers *compilers, Log *log)
{
    for (size_t i = 0; i < compilers->projects.count; i++) {
        Project *project = &compilers->projects.items[i];
        end_module(project, log, compilers->relocatable);
        free(project->open.items);
        free(project->module.items);
    }
    free(compilers->projects.items);
}
