/* An attribute is a format byte, a code, and 16 bits that are its value or, in the sized format,
   the length of the value that follows. */
#include "kernels/cubin_attributes.h"

enum { FORMAT_NONE = 1, FORMAT_BYTE, FORMAT_HALF, FORMAT_SIZED, ATTRIBUTE_HEADER_SIZE = 4 };

/* cuobjdump prints these names after EIATTR_. */
enum {
    MAX_THREADS = 0x05,
    REQNTID = 0x10,
    FRAME_SIZE = 0x11,
    MIN_STACK_SIZE = 0x12,
    REGCOUNT = 0x2F,
    CUDA_API_VERSION = 0x37,
    CTA_PER_CLUSTER = 0x3D,
    MAX_CLUSTER_RANK = 0x3F,
    NUM_BARRIERS = 0x4C,
    ANNOTATIONS = 0x55,
};

enum { COMPAT_ACCELERATOR_TARGET = 0x09, ANNOTATION_SPILL = 1, LONGEST_SIDE = 1 << 20 };

typedef struct {
    int code;
    Bytes value;
} Attribute;

/* False at the end, and at a corrupt attribute, which is left in the list. */
static bool take_attribute(Bytes *list, Attribute *attribute)
{
    uint64_t format = bytes_number(*list, 0, 1);
    uint64_t extra = format == FORMAT_SIZED ? bytes_number(*list, 2, 2) : 0;
    if (format < FORMAT_NONE || format > FORMAT_SIZED ||
        !bytes_hold(*list, ATTRIBUTE_HEADER_SIZE, extra))
        return false;
    attribute->code = list->data[1];
    attribute->value = format == FORMAT_SIZED ? bytes_slice(*list, ATTRIBUTE_HEADER_SIZE, extra)
                                              : bytes_slice(*list, 2, format - FORMAT_NONE);
    *list = bytes_from(*list, ATTRIBUTE_HEADER_SIZE + extra);
    return true;
}

static uint32_t word(Attribute attribute, size_t index)
{
    return (uint32_t)bytes_number(attribute.value, 4 * index, 4);
}

static Shape shape_of(Attribute attribute)
{
    Shape shape;
    for (size_t i = 0; i < 3; i++)
        shape.size[i] = smaller(word(attribute, i), LONGEST_SIDE);
    return shape;
}

bool read_file_attributes(Bytes list, Function *functions, size_t count)
{
    for (Attribute attribute; take_attribute(&list, &attribute);) {
        int code = attribute.code;
        if (code != REGCOUNT && code != FRAME_SIZE && code != MIN_STACK_SIZE)
            continue;
        if (attribute.value.size < 8 || word(attribute, 0) >= count)
            return false;
        Function *function = &functions[word(attribute, 0)];
        *(code == REGCOUNT     ? &function->regs
          : code == FRAME_SIZE ? &function->frame_size
                               : &function->stack_size) = word(attribute, 1);
    }
    return !list.size;
}

/* Annotations are pairs of a kind and an instruction's offset. */
static bool marks_spill(Attribute annotations)
{
    for (size_t i = 0; 4 * i < annotations.value.size; i += 2)
        if (word(annotations, i) == ANNOTATION_SPILL)
            return true;
    return false;
}

bool read_function_attributes(Bytes list, Function *function)
{
    for (Attribute attribute; take_attribute(&list, &attribute);) {
        switch (attribute.code) {
        case MAX_THREADS:
            function->max_threads = shape_of(attribute);
            break;
        case REQNTID:
            function->required_threads = shape_of(attribute);
            break;
        case CTA_PER_CLUSTER:
            function->cluster = shape_of(attribute);
            break;
        case MAX_CLUSTER_RANK:
            function->cluster_bound = word(attribute, 0);
            break;
        case CUDA_API_VERSION:
            function->cuda_version = word(attribute, 0);
            break;
        case NUM_BARRIERS:
            function->barriers = (uint32_t)bytes_number(attribute.value, 0, 1);
            break;
        case ANNOTATIONS:
            function->has_spill_marks |= marks_spill(attribute);
            break;
        default:
            break;
        }
    }
    return !list.size;
}

/* Pairs of a caller and a callee, among headings that have no caller. */
void read_call_graph(Bytes graph, Function *functions, size_t count)
{
    for (size_t offset = 0; offset < graph.size; offset += 8)
        if (bytes_number(graph, offset, 4) < count)
            functions[bytes_number(graph, offset, 4)].calls_others = true;
}

bool is_architecture_specific(Bytes compat_list)
{
    for (Attribute attribute; take_attribute(&compat_list, &attribute);)
        if (attribute.code == COMPAT_ACCELERATOR_TARGET)
            return bytes_number(attribute.value, 0, 1);
    return false;
}
