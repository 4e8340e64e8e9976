#include "kernels/triton.h"

#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/units.h"
#include "kernels/files.h"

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
        reading_problem(reading,
                        "the launch in it is unknown, as num_warps or shared is not valid");
        return;
    }
    /* The binary's own size wins: it counts the warps that specialisation adds. */
    if (!kernel->required_block[0]) {
        kernel->required_block[0] =
            (int32_t)smaller(warps * known_or(kernel->warp_size, NVIDIA_WARP_SIZE), INT32_MAX);
        kernel->required_block[1] = kernel->required_block[2] = 1;
    }
    if (!kernel->cluster[0] && count_in(metadata, "num_ctas") > 1) {
        kernel->cluster[0] = count_in(metadata, "num_ctas");
        kernel->cluster[1] = kernel->cluster[2] = 1;
    }
    kernel->dynamic_smem = shared;
    kernel->stages = count_in(metadata, "num_stages");
    kernel->cache_key = cache_key(reading);
}

void read_triton_metadata(Reading *reading, Bytes bytes)
{
    if (bytes_start_with(bytes, BYTE_ORDER_MARK))
        bytes = bytes_from(bytes, strlen(BYTE_ORDER_MARK));
    json_error_t error;
    json_t *metadata = json_loadb((const char *)bytes.data, bytes.size, JSON_ALLOW_NUL, &error);
    if (!metadata)
        reading_problem(reading, "the launch in it is unknown, as this is not valid UTF-8 JSON: %s",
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
    Reading beside = *reading;
    beside.file =
        arena_format(&reading->set->arena, "%.*s.json", (int)(strrchr(file, '.') - file), file);
    struct stat status;
    if (stat(beside.file, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    if (status.st_size > LARGEST_METADATA)
        reading_note(&beside, "not read as Triton's: it is over the limit of %s",
                     size_text(LARGEST_METADATA).text);
    else
        read_file(&beside, beside.file, read_triton_metadata);
}
