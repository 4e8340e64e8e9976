/* A span of untrusted bytes, and reads that cannot leave it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const unsigned char *data;
    size_t size;
} Bytes;

static inline bool bytes_hold(Bytes bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

/* The part that is there, which may be short or empty. */
static inline Bytes bytes_slice(Bytes bytes, uint64_t offset, uint64_t size)
{
    if (offset >= bytes.size)
        return (Bytes){bytes.data, 0};
    return (Bytes){bytes.data + offset, size < bytes.size - offset ? size : bytes.size - offset};
}

static inline Bytes bytes_from(Bytes bytes, uint64_t offset)
{
    return bytes_slice(bytes, offset, UINT64_MAX);
}

static inline Bytes bytes_after_zeros(Bytes bytes)
{
    size_t zeros = 0;
    while (zeros < bytes.size && !bytes.data[zeros])
        zeros++;
    return bytes_from(bytes, zeros);
}

static inline bool bytes_start_with(Bytes bytes, const char *prefix)
{
    return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

/* A little-endian number of `size` bytes; 0 if it is not all there. */
static inline uint64_t bytes_number(Bytes bytes, uint64_t offset, size_t size)
{
    uint64_t number = 0;
    if (bytes_hold(bytes, offset, size))
        for (size_t i = 0; i < size; i++)
            number |= (uint64_t)bytes.data[offset + i] << (8 * i);
    return number;
}

/* The text that starts at `offset`; NULL if it does not end within the span. */
static inline const char *bytes_text(Bytes bytes, uint64_t offset)
{
    Bytes rest = bytes_from(bytes, offset);
    bool ends = rest.size && (!rest.data[rest.size - 1] || memchr(rest.data, 0, rest.size));
    return ends ? (const char *)rest.data : NULL;
}
