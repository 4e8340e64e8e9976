#include "kernels/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"
#include "kernels/input.h"

/* Unmapping stops every core, which costs more than reading a small file. */
enum { SMALLEST_MAPPED = 128 * KIB };

static void read_contents(Reading reading, Bytes bytes, bool is_file, Reader *reader)
{
    reading.file_start = is_file ? bytes.data : NULL;
    reading.input->unpack_allowance += (int64_t)smaller(bytes.size, 1LL << 40) * MAX_EXPANSION;
    reader(&reading, bytes);
}

static void read_stream(Reading *reading, int descriptor, bool is_file, Reader *reader)
{
    unsigned char *data = NULL;
    size_t size = 0, capacity = 0;
    ssize_t got;
    do {
        if (size == capacity) {
            capacity = smaller(larger(2 * capacity, SMALLEST_MAPPED / 2), MAX_UNPACKED_SIZE + 1);
            data = reallocate(data, capacity, 1);
        }
        got = TEMP_FAILURE_RETRY(read(descriptor, data + size, capacity - size));
        size += larger(got, 0);
    } while (got > 0 && size <= MAX_UNPACKED_SIZE && !reading_cancelled(reading));

    if (got < 0)
        reading_problem(reading, "%m");
    else if (size > MAX_UNPACKED_SIZE)
        reading_problem(reading, "over the limit of %s MiB for a pipe; save it as a file",
                        count_text(MAX_UNPACKED_SIZE / MIB).text);
    else if (!got)
        read_contents(*reading, (Bytes){data, size}, is_file, reader);
    free(data);
}

void read_descriptor(Reading *reading, int descriptor, Reader *reader)
{
    struct stat status;
    void *data = MAP_FAILED;
    bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                   lseek(descriptor, 0, SEEK_CUR) == 0;
    if (is_file && status.st_size >= SMALLEST_MAPPED)
        data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED) {
        read_stream(reading, descriptor, is_file, reader);
        return;
    }
    Reading mapped = *reading;
    mapped.mapping = (Bytes){data, status.st_size};
    read_contents(mapped, mapped.mapping, is_file, reader);
    munmap(data, status.st_size);
}

void read_file(Reading *reading, const char *path, Reader *reader)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        reading_problem(reading, "%m");
        return;
    }
    read_descriptor(reading, descriptor, reader);
    close(descriptor);
}
