#include "kernels/amd/metadata.h"

#include <msgpack.h>
#include <stdlib.h>

#include "base/text.h"

enum { LARGEST_FIGURE = INT32_MAX / 4, BYTES_PER_VGPR = 4 };

static bool is_text(msgpack_object value, const char *text)
{
    return value.type == MSGPACK_OBJECT_STR && value.via.str.size == strlen(text) &&
           memcmp(value.via.str.ptr, text, value.via.str.size) == 0;
}

/* Nil where the key is missing. */
static msgpack_object member(msgpack_object map, const char *key)
{
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (is_text(map.via.map.ptr[i].key, key))
            return map.via.map.ptr[i].val;
    return (msgpack_object){MSGPACK_OBJECT_NIL};
}

static msgpack_object_array items_of(msgpack_object list)
{
    return list.type == MSGPACK_OBJECT_ARRAY ? list.via.array : (msgpack_object_array){0};
}

static int32_t figure_of(msgpack_object value)
{
    bool sound = value.type == MSGPACK_OBJECT_POSITIVE_INTEGER && value.via.u64 <= LARGEST_FIGURE;
    return sound ? (int32_t)value.via.u64 : UNKNOWN;
}

static int32_t figure(msgpack_object entry, const char *key)
{
    return figure_of(member(entry, key));
}

/* A copy to free, which is empty unless the value is a text. */
static char *text_of(msgpack_object value)
{
    size_t length = value.type == MSGPACK_OBJECT_STR ? value.via.str.size : 0;
    char *text = allocate(length + 1, 1);
    return length ? memcpy(text, value.via.str.ptr, length) : text;
}

/* OpenCL kernels, whose arguments alone have type names, take dynamic LDS only as an argument.
   Nothing reliable says whether any other kernel does. */
static int32_t dynamic_lds(msgpack_object entry)
{
    msgpack_object_array arguments = items_of(member(entry, ".args"));
    if (!arguments.size || member(arguments.ptr[0], ".type_name").type == MSGPACK_OBJECT_NIL)
        return UNKNOWN;
    for (uint32_t i = 0; i < arguments.size; i++)
        if (is_text(member(arguments.ptr[i], ".value_kind"), "dynamic_shared_pointer"))
            return UNKNOWN;
    return 0;
}

static void read_group_size(Kernel *kernel, msgpack_object entry)
{
    int32_t bound = figure(entry, ".max_flat_workgroup_size");
    kernel->launch_bound = bound > 0 ? bound : UNKNOWN;
    msgpack_object_array required = items_of(member(entry, ".reqd_workgroup_size"));
    if (required.size != COUNT_OF(kernel->required_block))
        return;
    for (uint32_t axis = 0; axis < required.size; axis++)
        if (figure_of(required.ptr[axis]) <= 0 || figure_of(required.ptr[axis]) > UINT16_MAX)
            return;
    for (uint32_t axis = 0; axis < required.size; axis++)
        kernel->required_block[axis] = figure_of(required.ptr[axis]);
}

/* Spilled SGPRs go to the lanes of a VGPR and not to memory, so they do not count. */
static void read_spills(Kernel *kernel, msgpack_object entry)
{
    int32_t spilled = figure(entry, ".vgpr_spill_count");
    if (spilled == UNKNOWN)
        return;
    kernel->spills = spilled ? ANSWER_YES : ANSWER_NO;
    kernel->spill_bytes = spilled * BYTES_PER_VGPR;
}

/* The descriptor has what older metadata leaves out, and what the hardware really allocates. */
static void apply_descriptor(Kernel *kernel, const AmdRules *rules, const Descriptor *descriptor)
{
    kernel->cu_mode = rules->has_wgps && !descriptor->wgp_mode;
    bool one_file = rules->agprs == AGPRS_AFTER_VGPRS;
    /* A limit on waves, such as amdgpu_waves_per_eu, is enforced by allocating spare VGPRs. */
    int block = one_file || kernel->warp_size == 32 ? 8 : 4;
    if (descriptor->vgpr_blocks > divide_up(larger(kernel->regs, 1), block))
        kernel->reserved_regs = descriptor->vgpr_blocks * block;

    if (rules->agprs == AGPRS_NONE)
        kernel->agprs = UNKNOWN;
    if (one_file && kernel->agprs == UNKNOWN)
        kernel->agprs = (int32_t)larger(kernel->regs - descriptor->first_agpr, 0);
    /* The compiler counts both kinds as VGPRs there. Hand-written metadata may not. */
    if (one_file && kernel->regs > descriptor->first_agpr && kernel->regs >= kernel->agprs)
        kernel->regs -= kernel->agprs;
}

static bool read_kernel(Reading *reading, const CodeObject *code, msgpack_object entry)
{
    Kernel kernel = kernel_new();
    kernel.image = code->image;
    kernel.regs = figure(entry, ".vgpr_count");
    kernel.agprs = figure(entry, ".agpr_count");
    kernel.sgprs = figure(entry, ".sgpr_count");
    kernel.warp_size = figure(entry, ".wavefront_size");
    kernel.static_smem = figure(entry, ".group_segment_fixed_size");
    kernel.local_bytes = figure(entry, ".private_segment_fixed_size");
    kernel.dynamic_smem = dynamic_lds(entry);
    read_group_size(&kernel, entry);
    read_spills(&kernel, entry);

    char *symbol = text_of(member(entry, ".symbol"));
    const Descriptor *descriptor = descriptor_find(&code->descriptors, symbol);
    bool sound = descriptor && kernel.regs != UNKNOWN && kernel.static_smem != UNKNOWN &&
                 (kernel.warp_size == 32 || kernel.warp_size == 64);
    if (sound) {
        if (code->rules)
            apply_descriptor(&kernel, code->rules, descriptor);
        if (text_ends_with(symbol, ".kd"))
            symbol[strlen(symbol) - strlen(".kd")] = '\0';
        kernel.symbol = symbol;
        reading_add_kernel(reading, kernel, code->targets);
    }
    free(symbol);
    return sound;
}

bool read_metadata(Reading *reading, const CodeObject *code, Bytes note)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    bool sound = msgpack_unpack_next(&unpacked, (const char *)note.data, note.size, NULL) ==
                 MSGPACK_UNPACK_SUCCESS;
    if (sound) {
        msgpack_object list = member(unpacked.data, "amdhsa.kernels");
        msgpack_object_array entries = items_of(list);
        sound = list.type == MSGPACK_OBJECT_ARRAY;
        for (uint32_t i = 0; i < entries.size; i++)
            sound &= read_kernel(reading, code, entries.ptr[i]);
    }
    msgpack_unpacked_destroy(&unpacked);
    return sound;
}
