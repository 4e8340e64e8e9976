/* Each function has a .text section, which names its symbol. Its own attributes and its shared
   and local memory are sections that point at that one. Registers and stack sizes are in one list
   for the whole file. `cuobjdump -elf` shows all of them. */
#include "kernels/cubin.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/text.h"
#include "base/units.h"
#include "kernels/cubin_attributes.h"
#include "kernels/elf_file.h"

enum {
    OLD_ABI = 7, /* until CUDA 12, for architectures before sm_100 */
    NEW_ABI = 8,
    OLD_FLAG_SPECIFIC = 0x800, /* in e_flags: the a of sm_90a */
    NEW_FLAG_SPECIFIC = 0x8,   /* until CUDA 13 moved it to .nv.compat */
    SYMBOL_IS_KERNEL = 0x10,   /* in st_other */
    SECTION_ATTRIBUTES = SHT_LOPROC,
    SECTION_CALL_GRAPH = SHT_LOPROC + 1,
    RESERVED_SMEM = KIB,
    FIRST_TO_HOLD_RESERVE = 90,
    FIRST_TO_MARK_SPILLS = 128, /* CUDA 12.8 */
    DYNAMIC_SMEM_ALIGNMENT = 16,
};

typedef struct {
    ElfFile elf;
    int capability;
    Bytes symbols, symbol_names;
    size_t symbol_count;
    Function *functions; /* by symbol index */
} Cubin;

bool is_cubin(Bytes bytes)
{
    return elf_file_machine(bytes) == EM_CUDA;
}

static uint64_t symbol_field(const Cubin *cubin, size_t index, size_t offset, size_t size)
{
    return bytes_number(cubin->symbols, index * sizeof(Elf64_Sym) + offset, size);
}

#define SYMBOL_FIELD(cubin, index, field)                                                          \
    symbol_field(cubin, index, offsetof(Elf64_Sym, field), sizeof((Elf64_Sym){0}.field))

static bool defines_kernel(const Cubin *cubin, size_t index)
{
    return ELF64_ST_TYPE(SYMBOL_FIELD(cubin, index, st_info)) == STT_FUNC &&
           (SYMBOL_FIELD(cubin, index, st_other) & SYMBOL_IS_KERNEL) &&
           SYMBOL_FIELD(cubin, index, st_shndx) != SHN_UNDEF;
}

static Label image_name(const Cubin *cubin)
{
    const GElf_Ehdr *header = &cubin->elf.header;
    bool is_old = header->e_ident[EI_ABIVERSION] == OLD_ABI;
    bool specific = header->e_flags & (is_old ? OLD_FLAG_SPECIFIC : NEW_FLAG_SPECIFIC);
    for (size_t i = 0; i < cubin->elf.section_count; i++)
        if (text_equal(cubin->elf.sections[i].name, ".nv.compat"))
            specific |= is_architecture_specific(cubin->elf.sections[i].bytes);
    return label_format("sm_%d%s", cubin->capability, specific ? "a" : "");
}

static bool find_symbols(Cubin *cubin)
{
    const ElfFile *elf = &cubin->elf;
    for (size_t i = 0; i < elf->section_count; i++) {
        const ElfSection *table = &elf->sections[i];
        if (table->type != SHT_SYMTAB)
            continue;
        if (table->cut_short || table->size % sizeof(Elf64_Sym) ||
            table->link >= elf->section_count)
            return false;
        cubin->symbols = table->bytes;
        cubin->symbol_names = elf->sections[table->link].bytes;
        cubin->symbol_count = table->size / sizeof(Elf64_Sym);
        cubin->functions = allocate(cubin->symbol_count, sizeof *cubin->functions);
        return true;
    }
    return false;
}

static Function *function_in(const Cubin *cubin, size_t section_index)
{
    if (section_index >= cubin->elf.section_count)
        return NULL;
    const ElfSection *code = &cubin->elf.sections[section_index];
    size_t symbol = code->info & 0xFFFFFF;
    bool is_code = code->type == SHT_PROGBITS && (code->flags & SHF_EXECINSTR);
    return is_code && symbol < cubin->symbol_count ? &cubin->functions[symbol] : NULL;
}

static bool read_section(Cubin *cubin, size_t index)
{
    const ElfSection *section = &cubin->elf.sections[index];
    Function *function = function_in(cubin, index);
    if (function) {
        function->code = section;
        return !section->cut_short;
    }
    if (section->type == SECTION_CALL_GRAPH)
        read_call_graph(section->bytes, cubin->functions, cubin->symbol_count);
    bool has_attributes = section->type == SECTION_ATTRIBUTES;
    if (has_attributes && section->cut_short)
        return false;
    if (has_attributes && text_equal(section->name, ".nv.info"))
        return read_file_attributes(section->bytes, cubin->functions, cubin->symbol_count);
    function = function_in(cubin, section->info);
    if (has_attributes)
        return function ? read_function_attributes(section->bytes, function) : !section->info;
    if (function && text_starts_with(section->name, ".nv.shared."))
        function->shared = section;
    else if (function && text_starts_with(section->name, ".nv.local."))
        function->local = section;
    return true;
}

static bool read_sections(Cubin *cubin, size_t file_size)
{
    /* Sections that overlap could have the same attributes read over and over. */
    uint64_t attribute_bytes = 0;
    for (size_t i = 0; i < cubin->elf.section_count; i++) {
        uint32_t type = cubin->elf.sections[i].type;
        if (type == SECTION_ATTRIBUTES || type == SECTION_CALL_GRAPH)
            attribute_bytes += cubin->elf.sections[i].bytes.size;
        if (attribute_bytes > file_size || !read_section(cubin, i))
            return false;
    }
    return true;
}

static bool describe_shared_memory(const Cubin *cubin, const Function *function, Kernel *kernel)
{
    const ElfSection *shared = function->shared;
    uint64_t size = shared ? shared->size : 0;
    /* Linking lays out the driver's reserve in front, which the driver leaves out of its count. */
    if (!kernel->unlinked && cubin->capability >= FIRST_TO_HOLD_RESERVE && size >= RESERVED_SMEM)
        size -= RESERVED_SMEM;
    kernel->static_smem = (int32_t)size;

    /* A linked kernel that can reach an extern __shared__ array has a section aligned for it, even
       an empty one. Assembly can address shared memory with no section; barriers give that away. */
    bool takes_none =
        shared ? shared->alignment < DYNAMIC_SMEM_ALIGNMENT && size : !kernel->barriers;
    kernel->dynamic_smem = takes_none && !kernel->unlinked ? 0 : UNKNOWN;
    return size <= INT32_MAX;
}

static void describe_local_memory(const Function *function, Kernel *kernel)
{
    /* Recursion leaves the stack without a size, and only linking adds the callees' frames. */
    uint64_t stack = larger(function->stack_size, function->frame_size);
    uint64_t fixed = function->local ? function->local->size : 0;
    bool is_final = !kernel->calls_unlinked;
    if (is_final && fixed <= INT32_MAX && stack + fixed <= INT32_MAX)
        kernel->local_bytes = (int32_t)(stack + fixed);

    /* A stack is not a spill, and the marks cover only code in the kernel's own section. */
    bool marks_would_show =
        is_final && function->cuda_version >= FIRST_TO_MARK_SPILLS && stack == function->frame_size;
    if (function->has_spill_marks) {
        kernel->spills = ANSWER_YES;
    } else if (kernel->local_bytes == 0 || marks_would_show) {
        kernel->spills = ANSWER_NO;
        kernel->spill_bytes = 0;
    }
}

static bool describe_kernel(const Cubin *cubin, size_t index, Kernel *kernel)
{
    const Function *function = &cubin->functions[index];
    kernel->symbol = bytes_text(cubin->symbol_names, SYMBOL_FIELD(cubin, index, st_name));
    if (!kernel->symbol || !*kernel->symbol || !function->code)
        return false;
    /* Older compilers keep both counts in spare bits of the section's header. */
    int64_t regs = function->regs ? function->regs : function->code->info >> 24;
    int64_t barriers = larger(function->barriers, (function->code->flags >> 20) & 0x7F);
    if (!regs || regs > MOST_REGS || barriers > MOST_BARRIERS)
        return false;
    kernel->regs = (int32_t)regs;
    kernel->barriers = (int32_t)barriers;
    kernel->unlinked = cubin->elf.header.e_type != ET_EXEC; /* built with -rdc or -ewp */
    kernel->calls_unlinked = kernel->unlinked && function->calls_others;
    if (shape_volume(function->max_threads))
        kernel->launch_bound = smaller(shape_volume(function->max_threads), INT32_MAX);
    for (int i = 0; i < 3 && shape_volume(function->required_threads); i++)
        kernel->required_block[i] = (int32_t)function->required_threads.size[i];
    bool is_cluster =
        shape_volume(function->cluster) && shape_volume(function->cluster) <= INT32_MAX;
    for (int i = 0; i < 3 && is_cluster; i++)
        kernel->cluster[i] = (int32_t)function->cluster.size[i];
    kernel->cluster_bound = smaller(function->cluster_bound, INT32_MAX);
    describe_local_memory(function, kernel);
    return describe_shared_memory(cubin, function, kernel);
}

static void add_kernels(Reading *reading, const Cubin *cubin, Image image)
{
    size_t corrupt = 0;
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        if (!defines_kernel(cubin, i))
            continue;
        Kernel kernel = kernel_new();
        kernel.image = image.name;
        if (describe_kernel(cubin, i, &kernel))
            reading_add_kernel(reading, kernel, image.targets);
        else
            corrupt++;
    }
    if (corrupt)
        reading_problem(reading, "corrupt: %s of its %s code cannot be read",
                        counted(corrupt, "kernel").text, image.name);
}

static bool has_calls_or_callees(const Cubin *cubin)
{
    for (size_t i = 0; i < cubin->symbol_count; i++)
        if (cubin->functions[i].code &&
            (cubin->functions[i].calls_others || !defines_kernel(cubin, i)))
            return true;
    return false;
}

void read_cubin(Reading *reading, Bytes bytes)
{
    int abi = (int)bytes_number(bytes, EI_ABIVERSION, 1);
    if (!is_cubin(bytes)) {
        reading_problem(reading,
                        "an image is corrupt, or packed in a way that devinfo cannot read");
        return;
    }
    if (bytes.data[EI_CLASS] != ELFCLASS64 || (abi != OLD_ABI && abi != NEW_ABI)) {
        reading_problem(reading, "a cubin is not in the 64-bit format of CUDA 11 to 13 (ABI %d)",
                        abi);
        return;
    }
    Cubin cubin = {0};
    if (!elf_file_open(&cubin.elf, reading, bytes))
        return;
    cubin.capability = (int)(cubin.elf.header.e_flags >> (abi == OLD_ABI ? 0 : 8)) & 0xFF;
    /* Only a fat binary knows the f of sm_100f. */
    Label own_name = image_name(&cubin);
    Image image = {reading->image ? reading->image : own_name.text};
    reading_choose_images(reading, &image, 1);
    if (image.targets && find_symbols(&cubin) && read_sections(&cubin, bytes.size))
        add_kernels(reading, &cubin, image);
    else if (image.targets)
        reading_problem(reading, "truncated or corrupt: its %s code cannot be read", image.name);
    if (cubin.elf.header.e_type != ET_EXEC && has_calls_or_callees(&cubin))
        reading->set->unlinked_digest += crc32_z(0, bytes.data, bytes.size);
    free(cubin.functions);
    elf_file_close(&cubin.elf);
}
