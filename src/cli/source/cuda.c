/* .cu through nvcc and .ptx through ptxas. Each cap gets a whole run of nvcc, whose optimiser
   is told the cap too. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/source/builds.h"
#include "cli/source/output.h"
#include "cli/source/ptx.h"

static const char *compiler_name(const Source *source)
{
    return source->kind == SOURCE_PTX ? "ptxas" : "nvcc";
}

/* The toolkit's installer leaves it out of $PATH. NULL when there is nowhere else to look. */
static const char *compiler_path(Source *source, size_t attempt)
{
    const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH")};
    const char *toolkit = toolkits[0] ? toolkits[0] : toolkits[1] ? toolkits[1] : "/usr/local/cuda";
    if (attempt > 1)
        return NULL;
    return attempt ? arena_format(&source->arena, "%s/bin/%s", toolkit, compiler_name(source))
                   : compiler_name(source);
}

static bool flags_name_architecture(const Arguments *flags)
{
    static const char *const options[] = {"-arch", "--gpu-architecture", "--gpu-name", "-gencode",
                                          "--generate-code"};
    for (size_t i = 0; i < flags->count; i++)
        for (size_t option = 0; option < COUNT_OF(options); option++)
            if (text_starts_with(flags->items[i], options[option]))
                return true;
    return false;
}

/* The device's own, with the a or f that -d or the PTX asks for. */
static Label architecture_option(Source *source, const Device *device)
{
    Label target =
        source->kind == SOURCE_PTX ? ptx_target(writer_text(&source->text)) : (Label){""};
    for (const char *suffix = "af"; *suffix; suffix++) {
        Label specific = label_format("%s%c", device->arch, *suffix);
        if (device->code_suffix == *suffix || text_equal(target.text, specific.text))
            return label_format("-arch=%s", specific.text);
    }
    return label_format("-arch=%s%s", device->arch, text_ends_with(target.text, "f") ? "f" : "");
}

static bool has_plain_name(const char *path)
{
    char *resolved = realpath(path, NULL);
    bool plain = resolved && is_plain_path(resolved) && is_plain_path(path);
    free(resolved);
    return plain;
}

static bool make_copy(Source *source, Error *error)
{
    const char *copy = arena_format(&source->arena, "%s/source.cu", source->workspace.path);
    Writer out = writer_to_fd(open(copy, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    int failure = out.fd < 0 ? errno : 0;
    if (!failure) {
        write_bytes(&out, source->text.data, source->text.length);
        writer_flush(&out);
        failure = out.failure;
        close(out.fd);
    }
    writer_free(&out);
    source->copy = failure ? NULL : copy;
    return !failure || FAIL(error, "cannot write %s: %s", copy, strerror(failure));
}

/* nvcc pastes its file's name, its real path and its options into shell commands. */
static bool make_safe_for_nvcc(Source *source, Error *error)
{
    for (size_t i = 0; i < source->flags.count; i++)
        if (strpbrk(source->flags.items[i], "$`"))
            return FAIL(error,
                        "--cflags: nvcc would let a shell expand %s; write its value instead",
                        source->flags.items[i]);
    return source->copy || has_plain_name(source->path) || make_copy(source, error);
}

static void start(Source *source, Build *build)
{
    Arena *arena = &source->arena;
    const char *compiler = compiler_path(source, build->attempt);
    Error error;
    if (!compiler) {
        build_fail(source, build, STATUS_BAD_INPUT,
                   "%s was not found; install the CUDA toolkit, and put its bin folder in PATH or "
                   "set CUDA_HOME",
                   compiler_name(source));
        return;
    }
    if (source->kind == SOURCE_CUDA && !make_safe_for_nvcc(source, &error)) {
        build_fail(source, build, STATUS_BAD_INPUT, "%s", error.message);
        return;
    }
    Arguments command = {0};
    arguments_add(&command, compiler);
    if (source->kind == SOURCE_CUDA)
        arguments_add(&command, "-cubin", "-Xptxas");
    arguments_add(&command, "-v", "-o", build->output,
                  source->copy ? source->copy : path_as_word(source->path, arena));
    if (source->copy)
        arguments_add(&command, "-Xcompiler",
                      arena_format(arena, "-iquote%s/beside", source->workspace.path));
    if (!flags_name_architecture(&source->flags))
        arguments_add(&command,
                      arena_string(arena, architecture_option(source, build->device).text));
    arguments_add_all(&command, source->flags.items, source->flags.count);
    if (build->cap != UNKNOWN)
        arguments_add(&command, arena_format(arena, "-maxrregcount=%d", build->cap));
    build_start_compiler(source, build, &command);
}

/* A cubin shows at most that a kernel spills; the log says how much. */
static void add_spills(const Source *source, Build *build, Writer *log)
{
    KernelSet logged = {0};
    output_read(source->path, NULL, log->data, log->length, &logged);
    output_sort(&logged);
    for (size_t i = 0; i < build->kernels.kernels.count; i++) {
        Kernel *kernel = &build->kernels.kernels.items[i];
        const Kernel *told = output_find(&logged, kernel->symbol);
        if (told && told->spills != ANSWER_UNKNOWN && !kernel->unlinked) {
            kernel->spills = told->spills;
            kernel->spill_bytes = told->spill_bytes;
        }
    }
    kernel_set_free(&logged);
}

static bool finish(Source *source, Build *build)
{
    Child *child = &build->request.child;
    if (child->state == CHILD_UNSTARTED && child->code == ENOENT)
        return false;
    build_read_output(source, build, compiler_name(source));
    if (build->status &&
        strstr(writer_text(&child->streams[STREAM_ERRORS]), "not supported on .target"))
        build_note(source, build, "for instructions that only this architecture has, give -d %sa",
                   build->device->arch);
    bool compiled_none = !build->status && !build->kernels.kernels.count &&
                         !strstr(writer_text(&child->streams[STREAM_ERRORS]), "entry function");
    if (compiled_none) {
        build->kernels.problems.count = 0;
        build_fail(source, build, STATUS_BAD_INPUT,
                   "it defines no kernels; a template must be instantiated");
    }
    build->least_cap = output_least_cap(writer_text(&child->streams[STREAM_ERRORS]));
    add_spills(source, build, &child->streams[STREAM_ERRORS]);
    return true;
}

const Toolchain cuda_toolchain = {start, finish};
