#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"

static bool read_to_end(int fd, size_t largest, Writer *bytes, Error *error)
{
    enum { CHUNK = 64 * KIB };
    struct stat status;
    bool may_fit = fstat(fd, &status) != 0 || (uint64_t)status.st_size <= largest;
    while (may_fit && bytes->length <= largest) {
        writer_make_room(bytes, CHUNK);
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, bytes->data + bytes->length, CHUNK));
        if (count <= 0)
            return count == 0 || FAIL(error, "%s", strerror(errno));
        bytes->length += count;
    }
    return FAIL(error, "it is over the limit of %s", size_text((int64_t)largest).text);
}

bool read_whole_file(const char *path, size_t largest, Writer *bytes, Error *error)
{
    int fd = text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL(error, "%s", strerror(errno));
    bool done = read_to_end(fd, largest, bytes, error);
    close(fd);
    return done;
}
