#include "kernels/amd/amd.h"

#include "kernels/elf_file.h"

bool is_amd_code(Bytes bytes)
{
    return elf_file_machine(bytes) == EM_AMDGPU;
}

void read_amd_code(Reading *reading, Bytes bytes)
{
    (void)bytes;
    reading_problem(reading, "AMD code cannot be read");
}

void read_hip_section(Reading *reading, Bytes bytes)
{
    read_amd_code(reading, bytes);
}

int amd_image_rank(const char *image, const char *target)
{
    return strcmp(image, target) == 0;
}
