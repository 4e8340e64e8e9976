#include "kernels/triton.h"

#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"

enum { LARGEST_METADATA = MIB, NVIDIA_WARP_SIZE = 32, MOST_WARPS = 1024 };

static int32_t count_in(const json_t *metadata, const char *key)
{
    const json_t *value = json_object_get(metadata, key);
    json_int_t count = json_is_integer(value) ? json_integer_value(value) : UNKNOWN;
    return count >= 0 && count <= INT32_MAX ? (int32_t)count : UNKNOWN;
}

/* The name of the folder, which is how Triton finds the entry. */
static const char *cache_key(Reading *reading)
{
    char *path = realpath(reading->file, NULL);
    if (!path)
        return NULL;
    *strrchr(path, '/') = '\0';
    const char *key = *path ? arena_string(&reading->set->arena, strrchr(path, '/') + 1) : NULL;
    free(path);
    return key;
}

static void apply_metadata(Reading *reading, const json_t *metadata, Kernel *kernel)
{
    const char *name = json_string_value(json_object_get(metadata, "name"));
    if (!json_object_get(metadata, "num_warps") || (name && !text_equal(name, kernel->symbol)))
        return;
    int32_t warps = count_in(metadata, "num_warps"), shared = count_in(metadata, "shared");
    if (warps < 1 || warps > MOST_WARPS || shared == UNKNOWN) {
        reading_problem(reading, "the JSON file beside it lacks a valid num_warps or shared");
        return;
    }
    /* The binary's own size wins: it counts the warps that specialisation adds. */
    if (!kernel->required_block[0]) {
        kernel->required_block[0] = warps * known_or(kernel->warp_size, NVIDIA_WARP_SIZE);
        kernel->required_block[1] = kernel->required_block[2] = 1;
    }
    if (!kernel->cluster && count_in(metadata, "num_ctas") > 1)
        kernel->cluster = count_in(metadata, "num_ctas");
    kernel->dynamic_smem = shared;
    kernel->stages = count_in(metadata, "num_stages");
    kernel->cache_key = cache_key(reading);
}

static void read_metadata(Reading *reading, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_METADATA)
        return;
    json_error_t error;
    json_t *metadata = json_load_file(path, JSON_ALLOW_NUL, &error);
    if (!metadata)
        reading_problem(reading,
                        "its launch is unknown, as the JSON file beside it is unreadable: %s",
                        error.text);
    for (size_t i = 0; metadata && i < reading->set->kernels.count; i++)
        apply_metadata(reading, metadata, &reading->set->kernels.items[i]);
    json_decref(metadata);
}

void add_triton_launch(Reading *reading)
{
    const char *file = reading->file;
    if (!reading->set->kernels.count ||
        !(text_ends_with(file, ".cubin") || text_ends_with(file, ".hsaco")))
        return;
    char *path = string_format("%.*s.json", (int)(strrchr(file, '.') - file), file);
    read_metadata(reading, path);
    free(path);
}
