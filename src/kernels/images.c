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

static void remember_image(Misses *misses, const char *image)
{
    char name[IMAGE_NAME_SIZE] = "";
    snprintf(name, sizeof name, "%s", image);
    size_t at = 0;
    while (at < misses->image_count && strverscmp(misses->images[at], name) < 0)
        at++;
    if (at == MAX_IMAGE_NAMES || text_equal(misses->images[at], name))
        return;
    misses->image_count = smaller(misses->image_count + 1, MAX_IMAGE_NAMES);
    memmove(misses->images + at + 1, misses->images + at,
            (misses->image_count - at - 1) * sizeof name);
    memcpy(misses->images[at], name, sizeof name);
}

static void remember_miss(Misses *misses, MissKind kind, const char *file, const Image *images,
                          size_t count)
{
    if (!misses->count[kind]++ || strcmp(file, misses->first_file[kind]) < 0)
        misses->first_file[kind] = file;
    for (size_t i = 0; kind == NO_IMAGE && i < count; i++)
        remember_image(misses, images[i].name);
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
    if (!best[MACHINE_CODE]) {
        MissKind kind = best[PTX] ? ONLY_PTX : best[LTO_IR] ? ONLY_LTO_IR : NO_IMAGE;
        remember_miss(&reading->input->misses[target], kind, reading->file, images, count);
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

bool reading_would_miss(const Reading *reading, const Image *images, size_t count)
{
    for (size_t target = 0; target < reading->request->target_count; target++) {
        bool served = false;
        for (size_t i = 0; i < count && !served; i++)
            served = kind_of(images[i].name) == MACHINE_CODE &&
                     image_rank(images[i].name, reading->request->targets[target]);
        if (!served)
            return true;
    }
    return false;
}

void reading_choose_images(Reading *reading, Image *images, size_t count)
{
    for (size_t i = 0; i < count; i++)
        images[i].targets = reading->image ? reading->targets : 0;
    if (reading->image || !count)
        return;
    ScanInput *input = reading->input;
    pthread_mutex_lock(&input->lock);
    input->modules++;

    for (size_t target = 0; target < judged_targets(reading); target++)
        choose_for_target(reading, target, images, count);
    pthread_mutex_unlock(&input->lock);
}

/* " for sm_90 in 2 of 9 modules (first in build/a.o)" */
static const char *extent_text(Reading *reading, size_t target, MissKind kind)
{
    const ScanRequest *request = reading->request;
    const Misses *misses = &reading->input->misses[target];
    size_t modules = reading->input->modules;
    Arena *arena = &reading->set->arena;
    const char *text = "";
    if (request->target_count)
        text = arena_format(arena, " for %s",
                            request->targets[target] ? request->targets[target] : "this device");
    if (misses->count[kind] == modules)
        return text;
    text = arena_format(arena, "%s in %s of %s", text, count_text(misses->count[kind]).text,
                        counted(modules, "module").text);
    if (text_equal(misses->first_file[kind], reading->file))
        return text;
    return arena_format(arena, "%s (first in %s)", text, misses->first_file[kind]);
}

static void note_misses(Reading *reading, size_t target)
{
    const Misses *misses = &reading->input->misses[target];
    for (int kind = 0; kind < MISS_KINDS; kind++)
        reading->set->missed_modules += misses->count[kind];
    if (misses->count[ONLY_PTX])
        reading_note(reading,
                     "only PTX%s, which has no register counts until the driver compiles it; "
                     "build with -arch=%s",
                     extent_text(reading, target, ONLY_PTX),
                     reading->request->target_count ? reading->request->targets[target] : "sm_XX");
    if (misses->count[ONLY_LTO_IR])
        reading_note(reading,
                     "only link-time IR%s, which has no register counts yet; give the linked "
                     "program instead",
                     extent_text(reading, target, ONLY_LTO_IR));
    if (!misses->count[NO_IMAGE])
        return;
    char images[MAX_IMAGE_NAMES * (IMAGE_NAME_SIZE + 2)] = "", *end = images;
    for (size_t i = 0; i < misses->image_count; i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), misses->images[i]);
    reading_note(reading, "no kernel image%s; built for %s", extent_text(reading, target, NO_IMAGE),
                 images);
}

/* Two devices of one architecture fare alike. */
static bool repeats_target(const ScanRequest *request, size_t target)
{
    for (size_t i = 0; i < target; i++) {
        const char *earlier = request->targets[i], *own = request->targets[target];
        if (earlier && own ? text_equal(earlier, own) : earlier == own)
            return true;
    }
    return false;
}

void note_missed_images(Reading *reading)
{
    for (size_t target = 0; target < judged_targets(reading); target++)
        if (!repeats_target(reading->request, target))
            note_misses(reading, target);
}
