/* The lists of attributes in a cubin's .nv.info and .nv.compat sections. */
#pragma once

#include "kernels/elf_file.h"

/* What a cubin says of one function. Whatever it leaves out is zero. */
typedef struct {
    const ElfSection *code, *shared, *local;
    uint32_t regs, barriers, cluster_bound;
    uint32_t frame_size, stack_size; /* its own; with its callees */
    uint32_t cuda_version;           /* 128 for 12.8 */
    Shape max_threads, required_threads, cluster;
    bool has_spill_marks, calls_others;
} Function;

/* Each is false for a corrupt list. `functions` is indexed by symbol. */
bool read_file_attributes(Bytes list, Function *functions, size_t count);
bool read_function_attributes(Bytes list, Function *function);
void read_call_graph(Bytes graph, Function *functions, size_t count);

bool is_architecture_specific(Bytes compat_list);
