/* libelf stops at the first damaged member and knows no thin archives, so this walks the headers
   itself. */
#include "kernels/archive.h"

#include <ar.h>
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "kernels/files.h"

#define THIN_MAGIC "!<thin>\n"
#define HEADER_FIELD(header, field)                                                                \
    bytes_slice(header, offsetof(struct ar_hdr, field), sizeof((struct ar_hdr){0}.field))

typedef struct {
    Bytes name, bytes;
} Member;

typedef struct {
    bool is_thin; /* its members are files beside it */
    Bytes long_names;
    LIST_OF(Member) members;
} Archive;

bool is_archive(Bytes bytes)
{
    return bytes_start_with(bytes, ARMAG) || bytes_start_with(bytes, THIN_MAGIC);
}

static bool starts_with_digit(Bytes field)
{
    return field.size && isdigit(*field.data);
}

static uint64_t decimal(Bytes field)
{
    uint64_t number = 0;
    for (; starts_with_digit(field); field = bytes_from(field, 1))
        number = 10 * number + (*field.data - '0');
    return number;
}

static Bytes trimmed_name(Bytes name)
{
    name = bytes_slice(name, 0, PATH_MAX);
    const unsigned char *line_end = name.size ? memchr(name.data, '\n', name.size) : NULL;
    if (line_end)
        name.size = line_end - name.data;
    while (name.size && strchr("/ ", name.data[name.size - 1]))
        name.size--;
    return name;
}

static Member member_of(const Archive *archive, Bytes name, Bytes bytes)
{
    if (bytes_start_with(name, "/"))
        return (Member){bytes_from(archive->long_names, decimal(bytes_from(name, 1))), bytes};
    if (!bytes_start_with(name, "#1/"))
        return (Member){name, bytes};
    uint64_t length = decimal(bytes_from(name, 3));
    return (Member){bytes_slice(bytes, 0, length), bytes_from(bytes, length)};
}

static bool list_members(const Reading *reading, Bytes rest, Archive *archive)
{
    while (rest.size) {
        Bytes name = HEADER_FIELD(rest, ar_name), size_field = HEADER_FIELD(rest, ar_size);
        bool is_table = bytes_start_with(name, "/") && !starts_with_digit(bytes_from(name, 1));
        uint64_t size = archive->is_thin && !is_table ? 0 : decimal(size_field);
        if (!bytes_start_with(HEADER_FIELD(rest, ar_fmag), ARFMAG) ||
            !starts_with_digit(size_field) || !bytes_hold(rest, sizeof(struct ar_hdr), size))
            return false;
        Bytes bytes = bytes_slice(rest, sizeof(struct ar_hdr), size);
        if (bytes_start_with(name, "//"))
            archive->long_names = bytes;
        else if (!is_table)
            *APPEND(&archive->members) = member_of(archive, name, bytes);
        reading_release(reading, bytes);
        rest = bytes_from(rest, sizeof(struct ar_hdr) + size + size % 2);
    }
    return true;
}

/* The index lists where each symbol's member starts, so it shows a cut between two members. */
static bool index_fits(Bytes bytes)
{
    Bytes first = bytes_from(bytes, SARMAG), index = bytes_from(first, sizeof(struct ar_hdr));
    if (!bytes_start_with(first, "/ "))
        return true;
    uint64_t count = __builtin_bswap32(bytes_number(index, 0, 4));
    return !count || __builtin_bswap32(bytes_number(index, 4 * count, 4)) < bytes.size;
}

static void read_stored(Reading *reading, Bytes bytes)
{
    reading_nested(reading, bytes);
    reading_release(reading, bytes);
}

static void read_beside(Reading *reading, const char *archive_path, Bytes name)
{
    const char *slash = bytes_start_with(name, "/") ? NULL : strrchr(archive_path, '/');
    char *path = string_format("%.*s%.*s", slash ? (int)(slash + 1 - archive_path) : 0,
                               archive_path, (int)name.size, (const char *)name.data);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        reading_problem(reading, "this member of a thin archive is missing");
    else
        read_file(reading, path, read_stored);
    free(path);
}

static void read_member(Reading *reading, size_t index, const void *context)
{
    const Archive *archive = context;
    const Member *member = &archive->members.items[index];
    Bytes name = trimmed_name(member->name);
    const char *path = reading->file;
    reading->file = arena_format(&reading->set->arena, "%s(%.*s)", path, (int)name.size,
                                 name.size ? (const char *)name.data : "");
    if (archive->is_thin)
        read_beside(reading, path, name);
    else
        read_stored(reading, member->bytes);
}

void read_archive(Reading *reading, Bytes bytes)
{
    Archive archive = {.is_thin = bytes_start_with(bytes, THIN_MAGIC)};
    if (archive.is_thin && (reading->depth > 1 || bytes.data != reading->file_start)) {
        reading_problem(reading, "a thin archive only names its members; give its own path");
        return;
    }
    if (!list_members(reading, bytes_from(bytes, SARMAG), &archive) || !index_fits(bytes))
        reading_problem(reading, "truncated or corrupt: the archive's last members are missing");
    reading_parts(reading, archive.members.count, read_member, &archive);
    free(archive.members.items);
}
