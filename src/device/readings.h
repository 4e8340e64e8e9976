/* The properties that drivers can be asked for, under the names in their own documentation. */
#pragma once

#include "device/device.h"

/* How a driver's bytes are to be read. */
typedef enum {
    AS_NUMBER,
    AS_BYTES, /* a number that is a size */
    AS_HEX,   /* a number that people know in hexadecimal */
    AS_TRUTH,
    AS_CHOICE,       /* one of the constants */
    AS_BITS,         /* any of the constants */
    AS_CHOICES,      /* 32-bit constants */
    AS_WIDE_CHOICES, /* pointer-sized constants */
    AS_NUMBERS,      /* 32-bit */
    AS_SIZES,        /* pointer-sized */
    AS_TEXT,
    AS_WORDS, /* a text that lists names */
    AS_VERSION,
    AS_NAMED_VERSIONS,
    AS_UUID,
    AS_PCI_ADDRESS,
    AS_AMD_TOPOLOGY,
    AS_QUEUE_FAMILIES,
} Encoding;

typedef struct {
    uint64_t value;
    const char *name; /* NULL ends a list */
} Constant;

typedef struct {
    const char *name;
    unsigned code;
    Encoding encoding;
    const char *explanation;
    const char *extension; /* that the device or platform must have; NULL for a core property */
    const Constant *constants;
} ReadingSpec;

typedef struct {
    const char *title;
    const ReadingSpec *specs;
    size_t count;
} ReadingTable;

extern const ReadingTable cuda_readings, opencl_platform_readings, opencl_device_readings;

/* The rows of all tables in turn, then NULL. `table` may be NULL. */
const ReadingSpec *reading_spec_at(size_t index, const ReadingTable **table);
const ReadingSpec *reading_spec_named(const char *name, const ReadingTable **table);

/* The names of a choice or of the bits that are set. One that has no name is in hexadecimal. */
const char *constant_name(const ReadingSpec *spec, uint64_t value, Arena *arena);
Value bit_names(const ReadingSpec *spec, uint64_t bits, Arena *arena);
