/* What the threads that read one of the user's paths share. */
#pragma once

#include <pthread.h>

#include "kernels/reader.h"

enum { MAX_IMAGE_NAMES = 16, IMAGE_NAME_SIZE = 40, NAME_SLOTS = 1 << 15 };

typedef struct {
    const char *symbol, *name;
} Naming;

typedef enum { ONLY_PTX, ONLY_LTO_IR, NO_IMAGE, MISS_KINDS } MissKind;

/* The modules that have no machine code for one device. A module is a set of images of the same
   code. Whatever is kept here comes first in sorted order, whichever thread found it. */
typedef struct {
    size_t count[MISS_KINDS];
    const char *first_file[MISS_KINDS];
    char images[MAX_IMAGE_NAMES][IMAGE_NAME_SIZE]; /* what those of kind NO_IMAGE have instead */
    size_t image_count;
} Misses;

typedef struct ScanInput {
    atomic_int_fast64_t unpack_allowance;
    /* A symbol comes again for each architecture. A slot keeps the latest that hashed to it. */
    _Atomic(const Naming *) *namings;
    pthread_mutex_t lock; /* guards the rest */
    size_t modules;
    Misses misses[MAX_TARGETS];
} ScanInput;

/* Notes the code that a device could not load. */
void note_missed_images(Reading *reading);
