/* Finds the sections of a host ELF file that hold GPU code. */
#include "base/text.h"
#include "kernels/amd/amd.h"
#include "kernels/elf_file.h"
#include "kernels/formats.h"

void read_host_file(Reading *reading, Bytes bytes)
{
    ElfFile file;
    if (!elf_file_open(&file, reading, bytes))
        return;
    for (size_t i = 0; i < file.section_count; i++)
        if (text_equal(file.sections[i].name, ".hip_fatbin"))
            read_hip_section(reading, file.sections[i].bytes);
    elf_file_close(&file);
}
