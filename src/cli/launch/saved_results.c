#include "cli/launch/saved_results.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/json_file.h"
#include "base/text.h"
#include "kernels/names.h"

enum { LARGEST_SAVED_RESULTS = 1024 * MIB };

bool is_saved_results(const char *path)
{
    struct stat status;
    if (text_equal(path, "-") || text_ends_with(path, ".json"))
        return true;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        return false;
    if (!S_ISREG(status.st_mode))
        return true;
    char start[64] = "";
    FILE *file = fopen(path, "rbe");
    if (file) {
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
        fclose(file);
    }
    return start[strspn(start, BYTE_ORDER_MARK " \t\r\n")] == '{';
}

typedef struct {
    const json_t *object;
    const char *bad_field; /* the first that is missing or impossible */
} SavedRow;

static const json_t *field(SavedRow *row, const char *name, bool required,
                           bool (*fits)(const json_t *))
{
    const json_t *value = json_object_get(row->object, name);
    if ((value ? !json_is_null(value) && !fits(value) : required) && !row->bad_field)
        row->bad_field = name;
    return value && fits(value) ? value : NULL;
}

static bool is_count(const json_t *value)
{
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= INT32_MAX;
}

static bool is_text(const json_t *value)
{
    return json_is_string(value);
}

static bool is_truth(const json_t *value)
{
    return json_is_boolean(value);
}

static int32_t count_field(SavedRow *row, const char *name, bool required)
{
    const json_t *value = field(row, name, required, is_count);
    return value ? (int32_t)json_number_value(value) : UNKNOWN;
}

static const char *text_field(SavedRow *row, const char *name, Arena *arena)
{
    const json_t *value = field(row, name, true, is_text);
    return value ? arena_string(arena, json_string_value(value)) : "";
}

static Launch read_launch(SavedRow *row, const char *arch)
{
    Launch launch = empty_launch;
    for (Input input = 0; input < INPUT_CU_MODE; input++)
        launch.inputs[input] = count_field(row, input_fields[input], input <= INPUT_BARRIERS);
    if (json_is_true(field(row, "cu_mode", false, is_truth)))
        launch.inputs[INPUT_CU_MODE] = 1;
    /* Beside AMD rows, NVIDIA's have a warp size too, though it is no input there. */
    if (text_starts_with(arch, "sm_"))
        launch.inputs[INPUT_WARP_SIZE] = UNKNOWN;
    if (launch.inputs[INPUT_BLOCK] < 1 && !row->bad_field)
        row->bad_field = "block";
    launch.block = shape_linear(launch.inputs[INPUT_BLOCK]);
    launch.own_smem = known_or(count_field(row, "static_smem", true), 0);
    launch.launch_bound = count_field(row, "launch_bound", true);
    launch.reserved_regs = known_or(count_field(row, "reserved_regs", false), 0);
    return launch;
}

static bool assumes(const SavedRow *row, const char *what)
{
    const json_t *assumed = json_object_get(row->object, "assumed");
    for (size_t i = 0; i < json_array_size(assumed); i++) {
        const char *item = json_string_value(json_array_get(assumed, i));
        if (item && text_equal(item, what))
            return true;
    }
    return false;
}

static Sample read_sample(SavedRow *row, Arena *arena)
{
    Kernel *kernel = arena_allocate(arena, sizeof *kernel);
    *kernel = kernel_new();
    kernel->symbol = text_field(row, "symbol", arena);
    kernel->name = text_field(row, "kernel", arena);
    kernel->local_bytes = count_field(row, "local_bytes", true);
    kernel->spill_bytes = count_field(row, "spill_bytes", true);
    kernel->unlinked_digest = count_field(row, "unlinked_digest", false);
    const json_t *spills = field(row, "spills", true, is_truth);
    kernel->spills = !spills ? ANSWER_UNKNOWN : json_is_true(spills) ? ANSWER_YES : ANSWER_NO;

    Sample sample = {.key = symbol_key(arena, kernel->symbol), .kernel = kernel, .row = UNKNOWN};
    sample.arch = text_field(row, "arch", arena);
    sample.launch = read_launch(row, sample.arch);
    sample.block_known = !text_equal(text_field(row, "block_source", arena), "best");
    sample.dynamic_smem_assumed = assumes(row, "dynamic_smem");
    const json_t *percent = field(row, "occupancy", true, is_count);
    sample.percent = percent ? (int64_t)(json_number_value(percent) * 100 + 0.5) : UNKNOWN;
    return sample;
}

bool read_saved_results(const char *path, const char *filter, Arena *arena, Samples *samples,
                        Error *error)
{
    static const SavedKind kind = {"results", "devinfo FILE --json", LARGEST_SAVED_RESULTS};
    json_t *document = load_saved_json(path, &kind, error);
    const json_t *rows = json_object_get(document, kind.key);
    bool read = document != NULL;
    for (size_t i = 0; read && i < json_array_size(rows); i++) {
        SavedRow row = {json_array_get(rows, i)};
        Sample sample = read_sample(&row, arena);
        if (row.bad_field)
            read = FAIL(error, "its row %zu has no usable \"%s\"; save it with %s, and without -o",
                        i, row.bad_field, kind.command);
        else if (!filter || kernel_matches(sample.kernel, filter))
            *APPEND(samples) = sample;
    }
    json_decref(document);
    return read;
}
