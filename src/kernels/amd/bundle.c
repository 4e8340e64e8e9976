/* Clang's offload bundles: one build of the same code for each target, perhaps compressed. */
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "base/units.h"
#include "kernels/amd/amd.h"
#include "kernels/amd/code_object.h"
#include "kernels/elf_file.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC "CCOB"

enum { COUNT_AT = 24, ENTRIES_AT = 32, ENTRY_HEADER_SIZE = 24, MAX_ENTRIES = 1024 };
enum { VERSION_AT = 4, METHOD_AT = 6, SIZES_AT = 8, HASH_SIZE = 8, NEWEST_VERSION = 3 };
enum { METHOD_ZLIB, METHOD_ZSTD };

typedef struct {
    Bytes id, code;
} Entry;

typedef LIST_OF(Entry) EntryList;
typedef LIST_OF(Bytes) BundleList;

typedef struct {
    Unpacker *unpacker;
    Bytes packed;
    uint64_t unpacked_size;
} Compressed;

/* The high byte of the version keeps out other data that starts with the four letters. */
static bool starts_bundle(Bytes bytes)
{
    return bytes_start_with(bytes, BUNDLE_MAGIC) ||
           (bytes_start_with(bytes, COMPRESSED_MAGIC) && !bytes_number(bytes, VERSION_AT + 1, 1));
}

/* Returns the size of the bundle that starts `bytes`, or 0 if its table is corrupt. */
static size_t list_entries(Bytes bytes, EntryList *entries)
{
    uint64_t count = bytes_number(bytes, COUNT_AT, 8), at = ENTRIES_AT, end = 0, total = 0;
    if (bytes.size < ENTRIES_AT || count > MAX_ENTRIES)
        return 0;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t offset = bytes_number(bytes, at, 8), size = bytes_number(bytes, at + 8, 8);
        uint64_t id_size = bytes_number(bytes, at + 16, 8);
        at += ENTRY_HEADER_SIZE;
        if (!bytes_hold(bytes, at, id_size) || !bytes_hold(bytes, offset, size))
            return 0;
        *APPEND(entries) =
            (Entry){bytes_slice(bytes, at, id_size), bytes_slice(bytes, offset, size)};
        at += id_size;
        end = larger((int64_t)end, (int64_t)(offset + size));
        total += size;
    }
    /* Entries that overlap could make a small file take long. */
    return total <= end ? larger((int64_t)end, (int64_t)at) : 0;
}

/* gfx90a:xnack- for hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-; empty for the host and SPIR-V. */
static Label entry_target(Entry entry)
{
    const unsigned char *dash = memmem(entry.id.data, entry.id.size, "-gfx", 4);
    Bytes target = bytes_slice(entry.id, dash ? dash + 1 - entry.id.data : 0, sizeof(Label) - 1);
    return dash ? label_format("%.*s", (int)target.size, target.data) : (Label){""};
}

typedef struct {
    Label *names;
    Image *images;
    Bytes *codes;
} Builds;

static void read_build(Reading *reading, size_t index, const void *context)
{
    const Builds *builds = context;
    Bytes code = builds->codes[index];
    reading->image = builds->images[index].name;
    reading->targets = builds->images[index].targets;
    if (!reading->targets)
        return;
    if (elf_file_machine(code) == EM_AMDGPU) {
        read_code_object(reading, code);
    } else if (bytes_start_with(code, "BC\xc0\xde")) {
        reading_note(reading,
                     "only LLVM bitcode for %s, which has no register counts yet; give the linked "
                     "program instead",
                     reading->image);
        reading->set->missed_modules++;
    } else {
        reading_problem(reading, "the bundle's entry for %s is not a code object", reading->image);
    }
}

static void read_entries(Reading *reading, EntryList entries)
{
    Builds builds = {allocate(entries.count, sizeof(Label)), allocate(entries.count, sizeof(Image)),
                     allocate(entries.count, sizeof(Bytes))};
    size_t count = 0;
    for (size_t i = 0; i < entries.count; i++) {
        builds.names[count] = entry_target(entries.items[i]);
        builds.images[count].name = builds.names[count].text;
        builds.codes[count] = entries.items[i].code;
        count += *builds.names[count].text && builds.codes[count].size;
    }
    reading_choose_images(reading, builds.images, count);
    reading_parts(reading, count, read_build, &builds);
    free(builds.names);
    free(builds.images);
    free(builds.codes);
}

static void report_corrupt(Reading *reading)
{
    reading_problem(reading, "truncated or corrupt: an offload bundle cannot be read");
}

static void read_plain_bundle(Reading *reading, Bytes bytes)
{
    EntryList entries = {0};
    if (bytes_start_with(bytes, BUNDLE_MAGIC) && list_entries(bytes, &entries))
        read_entries(reading, entries);
    else
        report_corrupt(reading);
    free(entries.items);
}

static bool unpack_zlib(Bytes packed, void *unpacked, size_t size)
{
    uLongf written = size;
    return uncompress(unpacked, &written, packed.data, packed.size) == Z_OK && written == size;
}

/* Version 1 does not store its size. A zstd frame has one, and zlib ignores what follows it. */
static uint64_t version_1_size(Bytes bytes, size_t header_size, uint64_t method)
{
    Bytes rest = bytes_from(bytes, header_size);
    if (method == METHOD_ZSTD) {
        size_t frame = ZSTD_findFrameCompressedSize(rest.data, rest.size);
        return ZSTD_isError(frame) ? 0 : header_size + frame;
    }
    while (rest.size && !starts_bundle(rest))
        rest = bytes_from(rest, 1);
    return bytes.size - rest.size;
}

/* Returns the size of the compressed bundle that starts `bytes`, or 0 if its header is corrupt. */
static size_t open_compressed(Bytes bytes, Compressed *compressed)
{
    uint64_t version = bytes_number(bytes, VERSION_AT, 2),
             method = bytes_number(bytes, METHOD_AT, 2);
    size_t width = version == 3 ? 8 : 4, unpacked_at = SIZES_AT + (version == 1 ? 0 : width);
    size_t header_size = unpacked_at + width + HASH_SIZE;
    if (!version || version > NEWEST_VERSION || method > METHOD_ZSTD || bytes.size < header_size)
        return 0;
    uint64_t size = version == 1 ? version_1_size(bytes, header_size, method)
                                 : bytes_number(bytes, SIZES_AT, width);
    if (size < header_size || size > bytes.size)
        return 0;
    *compressed = (Compressed){method == METHOD_ZSTD ? unpack_zstd : unpack_zlib,
                               bytes_slice(bytes, header_size, size - header_size),
                               bytes_number(bytes, unpacked_at, width)};
    return size;
}

/* 0 unless a sound bundle starts `bytes`. */
static size_t bundle_size(Bytes bytes)
{
    if (bytes_start_with(bytes, COMPRESSED_MAGIC))
        return open_compressed(bytes, &(Compressed){0});
    EntryList entries = {0};
    size_t size = bytes_start_with(bytes, BUNDLE_MAGIC) ? list_entries(bytes, &entries) : 0;
    free(entries.items);
    return size;
}

static void read_bundle(Reading *reading, size_t index, const void *bundles)
{
    Bytes bytes = ((const Bytes *)bundles)[index];
    Compressed compressed;
    if (bytes_start_with(bytes, COMPRESSED_MAGIC) && open_compressed(bytes, &compressed))
        reading_unpack(reading, compressed.unpacker, compressed.packed, compressed.unpacked_size,
                       read_plain_bundle);
    else
        read_plain_bundle(reading, bytes);
    reading_release(reading, bytes);
}

static void report_unreadable(Reading *reading, Bytes bytes)
{
    int version = (int)bytes_number(bytes, VERSION_AT, 2);
    if (bytes_start_with(bytes, COMPRESSED_MAGIC) && version > NEWEST_VERSION)
        reading_problem(reading, "a compressed bundle is version %d; the newest known is %d",
                        version, NEWEST_VERSION);
    else if (bytes_start_with(bytes, BUNDLE_MAGIC) &&
             bytes_number(bytes, COUNT_AT, 8) > MAX_ENTRIES)
        reading_problem(reading, "an offload bundle claims more than the limit of %s entries",
                        count_text(MAX_ENTRIES).text);
    else
        report_corrupt(reading);
}

void read_hip_section(Reading *reading, Bytes bytes)
{
    BundleList bundles = {0};
    bytes = bytes_after_zeros(bytes);
    for (size_t size; (size = bundle_size(bytes));
         bytes = bytes_after_zeros(bytes_from(bytes, size)))
        *APPEND(&bundles) = bytes_slice(bytes, 0, size);
    reading_parts(reading, bundles.count, read_bundle, bundles.items);
    if (bytes.size)
        report_unreadable(reading, bytes);
    free(bundles.items);
}

bool is_amd_code(Bytes bytes)
{
    return starts_bundle(bytes) || elf_file_machine(bytes) == EM_AMDGPU;
}

void read_amd_code(Reading *reading, Bytes bytes)
{
    if (elf_file_machine(bytes) == EM_AMDGPU)
        read_code_object(reading, bytes);
    else
        read_hip_section(reading, bytes);
}
