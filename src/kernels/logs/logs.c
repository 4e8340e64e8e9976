#include "kernels/logs/logs.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

#include "kernels/logs/compilers.h"
#include "kernels/logs/dump.h"

enum { STRETCH = 8 * MIB };

static void read_lines(Reading *reading, Bytes bytes, Log *log)
{
    const char *text = (const char *)bytes.data;
    Lines lines = {text, text + bytes.size, text, .without_colour = writer_to_memory()};
    Compilers compilers = {0};
    Dump dump = {.image = NO_IMAGE, .function = writer_to_memory()};
    for (size_t done = 0; done < bytes.size && !reading_cancelled(reading); done += STRETCH) {
        Bytes stretch = bytes_slice(bytes, done, STRETCH);
        const char *limit = text + done + stretch.size;
        Cursor line;
        while (!log->refusal && lines.at < limit &&
               (dump.lines_to_watch ? lines_next(&lines, &line)
                                    : lines_next_marked(&lines, limit, &line))) {
            log->line = lines.start;
            if (!dump_read_line(&dump, log, line))
                compilers_read_line(&compilers, log, line);
        }
        reading_release(reading, stretch);
    }
    dump_finish(&dump, log);
    compilers_finish(&compilers, log);
    writer_free(&lines.without_colour);
}

static void read_text(Reading *reading, Bytes bytes)
{
    Log log = {0};
    read_lines(reading, bytes, &log);
    if (log.refusal)
        reading_problem(reading, "%s", log.refusal);
    else
        log_settle(&log, reading, (const char *)bytes.data);
    log_free(&log);
}

/* As PowerShell saves it. */
static void read_utf16(Reading *reading, Bytes bytes)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        reading_problem(reading, "cannot convert UTF-16: %s", strerror(errno));
        return;
    }
    size_t left = bytes.size, room = bytes.size / 2 * 3;
    char *text = allocate(room, 1), *from = (char *)bytes.data, *to = text;
    bool converted = iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    size_t kernels = reading->set->kernels.count;
    read_text(reading, (Bytes){(unsigned char *)text, to - text});
    if (!converted && reading->set->kernels.count > kernels)
        reading_problem(reading, "its UTF-16 is broken at byte %zu; the rest was not read",
                        bytes.size - left);
    free(text);
}

void read_log(Reading *reading, Bytes bytes)
{
    if (bytes_start_with(bytes, "\xFF\xFE") || bytes_start_with(bytes, "\xFE\xFF"))
        read_utf16(reading, bytes);
    else if (bytes.size)
        read_text(reading, bytes);
}
