#include "kernels/amd/descriptors.h"

#include <stdlib.h>

enum { DESCRIPTOR_SIZE = 64, PGM_RSRC3 = 44, PGM_RSRC1 = 48 };

static int by_symbol(const void *a, const void *b)
{
    return strncmp(((const Descriptor *)a)->symbol, ((const Descriptor *)b)->symbol,
                   MAX_SYMBOL_LENGTH);
}

/* A stripped code object keeps its descriptors in the dynamic table, which is also shorter. */
static const ElfSection *symbol_table(const ElfFile *file)
{
    uint32_t type = file->header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM;
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].type == type && file->sections[i].link < file->section_count)
            return &file->sections[i];
    return NULL;
}

static Bytes symbol_contents(const ElfFile *file, Bytes bytes, const Elf64_Sym *symbol)
{
    if (symbol->st_shndx >= file->section_count)
        return (Bytes){0};
    uint64_t header = file->header.e_shoff + symbol->st_shndx * sizeof(Elf64_Shdr);
    uint64_t address = bytes_number(bytes, header + offsetof(Elf64_Shdr, sh_addr), 8);
    return bytes_slice(file->sections[symbol->st_shndx].bytes, symbol->st_value - address,
                       symbol->st_size);
}

DescriptorList descriptors_read(const ElfFile *file, Bytes bytes)
{
    DescriptorList list = {0};
    const ElfSection *table = symbol_table(file);
    Bytes names = table ? file->sections[table->link].bytes : (Bytes){0};
    if (!names.size || names.data[names.size - 1])
        return list;
    Elf64_Sym symbol;
    for (size_t at = 0; bytes_hold(table->bytes, at, sizeof symbol); at += sizeof symbol) {
        memcpy(&symbol, table->bytes.data + at, sizeof symbol);
        Bytes contents = symbol_contents(file, bytes, &symbol);
        const char *name = bytes_text(names, symbol.st_name);
        if (!name || contents.size != DESCRIPTOR_SIZE)
            continue;
        uint64_t rsrc1 = bytes_number(contents, PGM_RSRC1, 4);
        *APPEND(&list) = (Descriptor){
            .symbol = name,
            .vgpr_blocks = (int)(rsrc1 & 0x3f) + 1,
            .first_agpr = 4 * ((int)(bytes_number(contents, PGM_RSRC3, 4) & 0x3f) + 1),
            .wgp_mode = rsrc1 >> 29 & 1,
        };
    }
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, by_symbol);
    return list;
}

const Descriptor *descriptor_find(const DescriptorList *list, const char *symbol)
{
    Descriptor key = {.symbol = symbol};
    return list->count ? bsearch(&key, list->items, list->count, sizeof key, by_symbol) : NULL;
}
