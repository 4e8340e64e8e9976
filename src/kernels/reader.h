/* What every reader of a format is given, and what it may call. Readers run on several threads
   at once, so they keep no state of their own. formats.c lists them. */
#pragma once

#include "base/bytes.h"
#include "kernels/scan.h"

enum {
    MAX_NESTING = 8,                /* containers within containers */
    MAX_UNPACKED_SIZE = 2000 * MIB, /* of one compressed image, or of a pipe */
    MAX_EXPANSION = 1000,           /* beyond that, all of a file's images against its own size */
    MAX_SYMBOL_LENGTH = 64 * KIB,
};

/* Copy it and change a field to read a part differently: `Reading member = *reading`. */
typedef struct {
    KernelSet *set;   /* only reading_parts may change it */
    const char *file; /* names these bytes in kernels and messages; must live in set->arena */
    /* Bit n: the nth device asked for may run this code. With none asked for it is all ones, so
       zero always means that nobody wants the code. */
    uint32_t targets;
    const char *image; /* set once a container has chosen this image for `targets` */

    const ScanRequest *request;

    /* The rest is for the functions below. */
    struct ScanInput *input;
    const unsigned char *file_start; /* NULL for a pipe */
    Bytes mapping;
    int depth;
    bool holds_buffer;
} Reading;

/* The bytes do not end in a NUL, may be unaligned, and are gone once it returns. */
typedef void Reader(Reading *reading, Bytes bytes);

/* Each puts the file's name in front. */
void reading_problem(Reading *reading, const char *format, ...) PRINTF_LIKE(2);
void reading_note(Reading *reading, const char *format, ...) PRINTF_LIKE(2);

/* Adds a kernel that `targets` would run; with 0 it does nothing. It copies `symbol`, `image` and
   `cache_key`, and fills `file`, `targets` and, unless it is set, `name`. */
void reading_add_kernel(Reading *reading, Kernel kernel, uint32_t targets);

/* One of several builds of the same code. */
typedef struct {
    const char *name; /* sm_90a, gfx90a:xnack-; compute_80 for PTX; lto_80 for link-time IR */
    uint32_t targets; /* the answer */
} Image;

/* Gives each device asked for the one image that it would load, or several that share a name.
   A device that is left with none gets a note when the whole input has been read. Call it for a
   lone image too: if reading->image is set, the answer is reading->targets. */
void reading_choose_images(Reading *reading, Image *images, size_t count);
/* Whether that would leave a device with none. */
bool reading_would_miss(const Reading *reading, const Image *images, size_t count);

/* Reads bytes found within others, if they are of a binary format; else it is false. */
bool reading_nested(Reading *reading, Bytes bytes);

/* True if `packed` comes to exactly `size` bytes. */
typedef bool Unpacker(Bytes packed, void *unpacked, size_t size);
Unpacker unpack_lz4, unpack_zstd;
/* Unpacks within the limits and the scan's memory cap, then calls `reader` or reports why not. */
void reading_unpack(Reading *reading, Unpacker *unpacker, Bytes packed, uint64_t size,
                    Reader *reader);

/* Calls `read_part` for each index, on the cores that are free, and keeps the results in order. */
typedef void PartReader(Reading *reading, size_t index, const void *context);
void reading_parts(Reading *reading, size_t count, PartReader *read_part, const void *context);

/* Lets the system take back the memory behind a mapped file's bytes. They stay readable. */
void reading_release(const Reading *reading, Bytes bytes);
bool reading_cancelled(const Reading *reading);

/* Reads bytes as one input, on the caller's own stack. A NULL `reader` goes by their content. */
void scan_bytes(const ScanRequest *request, const char *name, Bytes bytes, Reader *reader,
                KernelSet *set);
