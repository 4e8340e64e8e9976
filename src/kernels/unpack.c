/* Decompression into reused buffers, with a cap on the memory that all threads hold. */
#include "kernels/unpack.h"

#include <lz4.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/units.h"
#include "kernels/input.h"

/* One image that is larger than the cap is unpacked alone. */
enum { MEMORY_CAP = 384 * MIB, BUFFER_UNIT = 2 * MIB };

typedef struct {
    unsigned char *data;
    size_t size;
} Buffer;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t returned;
    LIST_OF(Buffer) idle;
    size_t held; /* idle or in use */
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

bool unpack_lz4(Bytes packed, void *unpacked, size_t size)
{
    return packed.size <= LZ4_MAX_INPUT_SIZE &&
           LZ4_decompress_safe((const char *)packed.data, unpacked, (int)packed.size, (int)size) ==
               (int)size;
}

bool unpack_zstd(Bytes packed, void *unpacked, size_t size)
{
    return ZSTD_decompress(unpacked, size, packed.data, packed.size) == size;
}

/* Huge pages spare most of the faults that filling a new buffer costs. */
static void *map_buffer(size_t size)
{
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return NULL;
    madvise(data, size, MADV_HUGEPAGE);
    return data;
}

static void free_idle_buffer(void)
{
    Buffer buffer = pool.idle.items[--pool.idle.count];
    pool.held -= buffer.size;
    munmap(buffer.data, buffer.size);
}

static bool take_idle_buffer(size_t size, Buffer *taken)
{
    Buffer *best = NULL;
    for (size_t i = 0; i < pool.idle.count; i++)
        if (pool.idle.items[i].size >= size && (!best || pool.idle.items[i].size < best->size))
            best = &pool.idle.items[i];
    if (!best)
        return false;
    *taken = *best;
    *best = pool.idle.items[--pool.idle.count];
    return true;
}

/* A reader that already holds a buffer must not wait: it might be waiting for itself. */
static Buffer take_buffer(size_t size, bool may_wait)
{
    Buffer buffer = {.size = round_up(size + 1, BUFFER_UNIT)};
    pthread_mutex_lock(&pool.lock);
    while (!take_idle_buffer(size, &buffer)) {
        /* The new buffer replaces one that is too small, and more if the cap requires. */
        if (pool.idle.count)
            free_idle_buffer();
        while (pool.idle.count && pool.held + buffer.size > MEMORY_CAP)
            free_idle_buffer();
        if (!may_wait || !pool.held || pool.held + buffer.size <= MEMORY_CAP) {
            buffer.data = map_buffer(buffer.size);
            pool.held += buffer.data ? buffer.size : 0;
            break;
        }
        pthread_cond_wait(&pool.returned, &pool.lock);
    }
    pthread_mutex_unlock(&pool.lock);
    return buffer;
}

static void return_buffer(Buffer buffer)
{
    pthread_mutex_lock(&pool.lock);
    *APPEND(&pool.idle) = buffer;
    pthread_cond_broadcast(&pool.returned);
    pthread_mutex_unlock(&pool.lock);
}

void unpack_free_buffers(void)
{
    pthread_mutex_lock(&pool.lock);
    while (pool.idle.count)
        free_idle_buffer();
    pthread_mutex_unlock(&pool.lock);
}

void reading_unpack(Reading *reading, Unpacker *unpacker, Bytes packed, uint64_t size,
                    Reader *reader)
{
    if (size > MAX_UNPACKED_SIZE) {
        reading_problem(reading, "a compressed image claims to be over the limit of %s MiB",
                        count_text(MAX_UNPACKED_SIZE / MIB).text);
        return;
    }
    if (atomic_fetch_sub(&reading->input->unpack_allowance, size) < (int64_t)size) {
        reading_problem(reading, "it unpacks to more than the limit of %s times its size",
                        count_text(MAX_EXPANSION).text);
        return;
    }
    Buffer buffer = take_buffer(size, !reading->holds_buffer);
    if (!buffer.data) {
        reading_problem(reading, "not enough memory to unpack an image of %s",
                        rounded_size_text(size).text);
        return;
    }
    Reading inner = *reading;
    inner.holds_buffer = true;
    if (unpacker(packed, buffer.data, size))
        reader(&inner, (Bytes){buffer.data, size});
    else
        reading_problem(reading, "corrupt: compressed %s code does not unpack to its stated size",
                        reading->image ? reading->image : "GPU");
    return_buffer(buffer);
}
