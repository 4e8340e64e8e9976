#include "kernels/scan.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "kernels/files.h"
#include "kernels/formats.h"
#include "kernels/input.h"
#include "kernels/parts.h"
#include "kernels/triton.h"
#include "kernels/unpack.h"

static Reading reading_new(const ScanRequest *request, KernelSet *set)
{
    size_t count = request->target_count;
    return (Reading){
        .set = set,
        .targets = count ? UINT32_MAX >> (MAX_TARGETS - count) : UINT32_MAX,
        .request = request,
    };
}

static void begin_input(Reading *reading, ScanInput *input, const char *name)
{
    *input = (ScanInput){.unpack_allowance = MAX_UNPACKED_SIZE, .lock = PTHREAD_MUTEX_INITIALIZER};
    input->namings = allocate(NAME_SLOTS, sizeof *input->namings);
    reading->input = input;
    reading->file = arena_string(&reading->set->arena, name);
}

/* One damaged library can have the same fault in thousands of images. */
static void merge_repeated_problems(KernelSet *set)
{
    const char **problems = set->problems.items;
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < set->problems.count; first = end) {
        while (end < set->problems.count && text_equal(problems[end], problems[first]))
            end++;
        problems[kept++] = end - first == 1
                               ? problems[first]
                               : arena_format(&set->arena, "%s (%s times)", problems[first],
                                              count_text(end - first).text);
    }
    set->problems.count = kept;
}

/* An input never ends in silence. */
static void end_input(Reading *reading)
{
    KernelSet *set = reading->set;
    merge_repeated_problems(set);
    note_missed_images(reading);
    bool explained =
        set->problems.count || set->missed_modules || (reading->input->modules && set->notes.count);
    if (!set->kernels.count && !explained && !reading_cancelled(reading))
        reading_problem(reading, reading->input->modules
                                     ? "its GPU code holds no kernels; any that it keeps as plain "
                                       "data and loads at run time are not read"
                                     : "no GPU kernels found; give a CUDA or HIP binary, a build "
                                       "log made with -Xptxas -v, or each .cu or .cl file by name");
    pthread_mutex_destroy(&reading->input->lock);
    free(reading->input->namings);
}

static void read_named_file(Reading *reading)
{
    read_file(reading, reading->file, read_by_content);
    add_triton_launch(reading);
}

static void read_standard_input(Reading *reading, const char *const *paths, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (text_equal(paths[i], "-")) {
            reading_problem(reading, "it can be read only once; give one -");
            return;
        }
    read_descriptor(reading, STDIN_FILENO, read_by_content);
}

static void read_path(Reading *reading, size_t index, const void *context)
{
    const char *path = ((const char *const *)context)[index];
    bool is_piped = text_equal(path, "-");
    ScanInput input;
    begin_input(reading, &input, is_piped ? "standard input" : path);
    struct stat status;
    if (is_piped)
        read_standard_input(reading, context, index);
    else if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        walk_folder(reading, read_named_file);
    else
        read_named_file(reading);
    end_input(reading);
}

static void *read_paths(void *argument)
{
    Reading *reading = argument;
    reading_parts(reading, reading->request->path_count, read_path, reading->request->paths);
    return NULL;
}

static void run_on_reader_stack(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    if (start_reader_thread(&thread, run, argument))
        pthread_join(thread, NULL);
    else
        run(argument);
}

void scan_files(const ScanRequest *request, KernelSet *set)
{
    Reading reading = reading_new(request, set);
    run_on_reader_stack(read_paths, &reading);
    unpack_free_buffers();
}

void scan_bytes(const ScanRequest *request, const char *name, Bytes bytes, Reader *reader,
                KernelSet *set)
{
    KernelSet found = {0};
    Reading reading = reading_new(request, &found);
    ScanInput input;
    begin_input(&reading, &input, name);
    (reader ? reader : read_by_content)(&reading, bytes);
    end_input(&reading);
    kernel_set_adopt(set, &found);
    unpack_free_buffers();
}

typedef struct {
    const ScanRequest *request;
    Bytes bytes;
    KernelSet *set;
} InMemory;

static void *read_in_memory(void *argument)
{
    const InMemory *job = argument;
    scan_bytes(job->request, job->request->paths[0], job->bytes, NULL, job->set);
    return NULL;
}

void scan_memory(const ScanRequest *request, Bytes bytes, KernelSet *set)
{
    run_on_reader_stack(read_in_memory, &(InMemory){request, bytes, set});
}
