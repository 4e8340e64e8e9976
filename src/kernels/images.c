#include "kernels/images.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "kernels/amd/amd.h"
#include "kernels/input.h"

typedef enum { MACHINE_CODE, PTX, LTO_IR, KIND_COUNT } Kind;

static Kind kind_of(const char *image)
{
    if (text_starts_with(image, "compute_"))
        return PTX;
    return text_starts_with(image, "lto_") ? LTO_IR : MACHINE_CODE;
}

/* 90 for sm_90a, and 0 for a name of another form. */
static int capability_of(const char *name, char *suffix)
{
    const char *digits = strchr(name, '_');
    char *end = NULL;
    long capability = digits ? strtol(digits + 1, &end, 10) : 0;
    *suffix = end ? *end : '\0';
    /* CUDA 13 renamed 10.1 to 11.0. */
    return capability == 101 ? 110 : capability > 0 && capability < 10000 ? (int)capability : 0;
}

/* Tegra GPUs are outside the promise that code runs on later minor versions. */
static bool is_tegra(int capability)
{
    return capability == 32 || capability == 53 || capability == 62 || capability == 72 ||
           capability == 87;
}

static int nvidia_rank(const char *image, const char *target)
{
    char suffix, ignored;
    int built = capability_of(image, &suffix), device = capability_of(target, &ignored);
    if (!built || built > device)
        return 0;
    if (suffix == 'a')
        return built == device ? 3 * built + 2 : 0;
    bool machine_code = kind_of(image) == MACHINE_CODE;
    if ((machine_code || suffix == 'f') && built / 10 != device / 10)
        return 0;
    if (machine_code && built != device && (is_tegra(built) || is_tegra(device)))
        return 0;
    return 3 * built + (suffix == 'f');
}

int image_rank(const char *image, const char *target)
{
    if (!target)
        return 0;
    if (text_starts_with(image, "gfx"))
        return text_starts_with(target, "gfx") ? amd_image_rank(image, target) : 0;
    return text_starts_with(target, "sm_") ? nvidia_rank(image, target) : 0;
}

/* The list keeps the first names in sorted order, whichever thread came first. */
static void remember_name(Input *input, const char *image)
{
    char name[IMAGE_NAME_SIZE];
    snprintf(name, sizeof name, "%s", image);
    size_t at = 0;
    while (at < input->image_name_count && strverscmp(input->image_names[at], name) < 0)
        at++;
    if (at == MAX_IMAGE_NAMES || text_equal(input->image_names[at], name))
        return;
    input->image_name_count = smaller(input->image_name_count + 1, MAX_IMAGE_NAMES);
    memmove(input->image_names + at + 1, input->image_names + at,
            (input->image_name_count - at - 1) * sizeof name);
    memcpy(input->image_names[at], name, sizeof name);
}

/* With no device asked for, any image will do. */
static void choose_for_target(const Reading *reading, size_t target, Image *images, size_t count)
{
    const ScanRequest *request = reading->request;
    int best_rank[KIND_COUNT] = {0};
    const char *best[KIND_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        Kind kind = kind_of(images[i].name);
        int rank = request->target_count ? image_rank(images[i].name, request->targets[target]) : 1;
        if (rank > best_rank[kind]) {
            best_rank[kind] = rank;
            best[kind] = images[i].name;
        }
    }
    Misses *misses = &reading->input->misses[target];
    if (!best[MACHINE_CODE]) {
        ++*(best[PTX]      ? &misses->only_ptx
            : best[LTO_IR] ? &misses->only_lto
                           : &misses->without_image);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (!request->target_count && kind_of(images[i].name) == MACHINE_CODE)
            images[i].targets = reading->targets;
        else if (text_equal(images[i].name, best[MACHINE_CODE]))
            images[i].targets |= UINT32_C(1) << target;
}

static size_t judged_targets(const Reading *reading)
{
    return larger(reading->request->target_count, 1);
}

void reading_choose_images(Reading *reading, Image *images, size_t count)
{
    for (size_t i = 0; i < count; i++)
        images[i].targets = reading->image ? reading->targets : 0;
    if (reading->image || !count)
        return;
    Input *input = reading->input;
    pthread_mutex_lock(&input->lock);
    input->modules++;
    for (size_t i = 0; i < count; i++)
        remember_name(input, images[i].name);
    for (size_t target = 0; target < judged_targets(reading); target++)
        choose_for_target(reading, target, images, count);
    pthread_mutex_unlock(&input->lock);
}

static Label share_text(size_t part, size_t modules)
{
    if (part == modules)
        return (Label){""};
    return label_format(" in %s of %s", count_text(part).text, counted(modules, "module").text);
}

static void note_misses(Reading *reading, Misses misses, const char *target, const char *held)
{
    size_t modules = reading->input->modules;
    Label device = target ? label_format(" for %s", target) : (Label){""};
    if (misses.only_ptx)
        reading_note(reading,
                     "only PTX%s%s, which has no register counts until the driver compiles it; "
                     "build with -arch=%s",
                     device.text, share_text(misses.only_ptx, modules).text,
                     target ? target : "sm_XX");
    if (misses.only_lto)
        reading_note(reading,
                     "only link-time IR%s%s, which has no register counts yet; give the linked "
                     "program instead",
                     device.text, share_text(misses.only_lto, modules).text);
    if (misses.without_image)
        reading_note(reading, "no kernel image%s%s; %s %s", device.text,
                     share_text(misses.without_image, modules).text,
                     misses.without_image == modules ? "it has" : "all its images:", held);
}

bool note_missed_images(Reading *reading)
{
    const Input *input = reading->input;
    const ScanRequest *request = reading->request;
    char held[MAX_IMAGE_NAMES * (IMAGE_NAME_SIZE + 2)] = "", *end = held;
    for (size_t i = 0; i < input->image_name_count; i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), input->image_names[i]);

    size_t notes = reading->set->notes.count;
    for (size_t i = 0; i < judged_targets(reading); i++) {
        const char *target = request->target_count ? request->targets[i] : NULL;
        note_misses(reading, input->misses[i], request->target_count && !target ? "a CPU" : target,
                    held);
    }
    return reading->set->notes.count > notes;
}
