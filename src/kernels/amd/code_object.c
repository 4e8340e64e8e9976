#include "kernels/amd/code_object.h"

#include <stdlib.h>

#include "base/text.h"
#include "kernels/amd/metadata.h"
#include "kernels/amd/target.h"

enum { OSABI_HSA = 64, NOTE_METADATA = 32, NOTE_ALIGNMENT = 4 };

static const ElfSection *note_section(const ElfFile *file)
{
    for (size_t i = 0; i < file->section_count; i++)
        if (text_equal(file->sections[i].name, ".note"))
            return &file->sections[i];
    return NULL;
}

/* Objects that were linked together each keep their own note. */
static bool read_notes(Reading *reading, const CodeObject *code, Bytes notes)
{
    bool sound = true;
    while (notes.size) {
        int64_t owner_size = (int64_t)bytes_number(notes, offsetof(Elf64_Nhdr, n_namesz), 4);
        int64_t size = (int64_t)bytes_number(notes, offsetof(Elf64_Nhdr, n_descsz), 4);
        uint64_t start = sizeof(Elf64_Nhdr) + round_up(owner_size, NOTE_ALIGNMENT);
        if (!bytes_hold(notes, start, size))
            return false;
        if (bytes_number(notes, offsetof(Elf64_Nhdr, n_type), 4) == NOTE_METADATA &&
            bytes_start_with(bytes_slice(notes, sizeof(Elf64_Nhdr), owner_size), "AMDGPU"))
            sound &= read_metadata(reading, code, bytes_slice(notes, start, size));
        notes = bytes_from(notes, start + round_up(size, NOTE_ALIGNMENT));
    }
    return sound;
}

static void read_kernels(Reading *reading, const ElfFile *file, Bytes bytes, Image image)
{
    const ElfSection *notes = note_section(file);
    if (file->header.e_ident[EI_OSABI] != OSABI_HSA) {
        reading_note(reading, "the %s code is for a graphics driver, not for ROCm", image.name);
        reading->set->missed_modules++;
    } else if (file->header.e_ident[EI_ABIVERSION] < CODE_OBJECT_V3) {
        reading_problem(reading, "the %s code object is version 2; build version 3 or later",
                        image.name);
    } else if (!notes) {
        reading_problem(reading, "the %s code object has no metadata note", image.name);
    } else {
        CodeObject code = {image.name, image.targets, target_rules(image.name),
                           descriptors_read(file, bytes)};
        if (notes->cut_short || !read_notes(reading, &code, notes->bytes))
            reading_problem(reading, "truncated or corrupt: the %s metadata cannot be read",
                            image.name);
        free(code.descriptors.items);
    }
}

void read_code_object(Reading *reading, Bytes bytes)
{
    ElfFile file;
    if (!elf_file_open(&file, reading, bytes))
        return;
    Label target = target_of_code_object(&file.header);
    Image image = {reading->image ? reading->image : target.text};
    reading_choose_images(reading, &image, 1);
    if (image.targets)
        read_kernels(reading, &file, bytes, image);
    elf_file_close(&file);
}
