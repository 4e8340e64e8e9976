#include "model/launch.h"

#include <inttypes.h>

static const struct {
    const char *field, *option;
} names[INPUT_COUNT] = {
    [INPUT_BLOCK] = {"block", "block"},
    [INPUT_REGS] = {"regs", "regs"},
    [INPUT_SMEM] = {"smem", "smem"},
    [INPUT_BARRIERS] = {"barriers", "barriers"},
    [INPUT_CARVEOUT] = {"carveout", "carveout"},
    [INPUT_CLUSTER] = {"cluster", "cluster"},
    [INPUT_SGPRS] = {"sgprs", "sgprs"},
    [INPUT_AGPRS] = {"agprs", "agprs"},
    [INPUT_WARP_SIZE] = {"warp_size", "warp-size"},
    [INPUT_CU_MODE] = {"cu_mode", "cu-mode"},
};

Launch launch_new(void)
{
    Launch launch = {.static_smem = UNKNOWN, .launch_bound = UNKNOWN};
    for (Input input = 0; input < INPUT_COUNT; input++)
        launch.inputs[input] = UNKNOWN;
    return launch;
}

void launch_set_block(Launch *launch, Shape block)
{
    launch->block = block;
    launch->inputs[INPUT_BLOCK] = shape_volume(block);
}

/* Keeps the block's width, which decides how its warps lie in memory, and changes its height. */
static Shape resized(Shape block, int64_t threads)
{
    int64_t slice = block.size[0] * block.size[2];
    if (shape_rank(block) == 1 || threads % slice)
        return shape_linear(threads);
    block.size[1] = threads / slice;
    return block;
}

Launch launch_with(const Launch *launch, Input input, int64_t value)
{
    Launch changed = *launch;
    changed.inputs[input] = value;
    if (input == INPUT_BLOCK)
        changed.block = resized(launch->block, value);
    return changed;
}

const char *input_field(Input input)
{
    return names[input].field;
}

const char *input_option(Input input)
{
    return names[input].option;
}

Label input_argument(const Launch *launch, Input input)
{
    int64_t value = launch->inputs[input];
    if (input == INPUT_CU_MODE)
        return label_format("--%s", input_option(input));
    Label text = input == INPUT_BLOCK  ? shape_text(launch->block)
                 : input == INPUT_SMEM ? size_argument(value)
                                       : label_format("%" PRId64, value);
    return label_format("--%s %s", input_option(input), text.text);
}
