/* What the threads that read one of the user's paths share. */
#pragma once

#include <pthread.h>

#include "kernels/reader.h"

enum { MAX_IMAGE_NAMES = 32, IMAGE_NAME_SIZE = 40, NAME_SLOTS = 1 << 15 };

typedef struct {
    const char *symbol, *name;
} Naming;

/* How one device fared. A module is a set of images of the same code. */
typedef struct {
    size_t only_ptx, only_lto, without_image;
} Misses;

typedef struct Input {
    atomic_int_fast64_t unpack_allowance;
    /* A symbol comes again for each architecture. A slot keeps the latest that hashed to it. */
    _Atomic(const Naming *) *namings;
    pthread_mutex_t lock; /* guards the rest */
    size_t modules;
    Misses misses[MAX_TARGETS];
    char image_names[MAX_IMAGE_NAMES][IMAGE_NAME_SIZE]; /* sorted */
    size_t image_name_count;
} Input;

/* Notes the code that a device could not load. False if there was none. */
bool note_missed_images(Reading *reading);
