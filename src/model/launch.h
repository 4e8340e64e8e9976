/* What one block asks of a device. */
#pragma once

#include "base/numbers.h"
#include "base/units.h"

typedef enum {
    INPUT_BLOCK,
    INPUT_REGS,
    INPUT_SMEM,
    INPUT_BARRIERS,
    INPUT_CARVEOUT,
    INPUT_CLUSTER,
    INPUT_SGPRS,
    INPUT_AGPRS,
    INPUT_WARP_SIZE,
    INPUT_CU_MODE,
    INPUT_COUNT,
} Input;

/* An input that nobody gave is UNKNOWN, and the model takes the usual value or the best case. */
typedef struct {
    Shape block;
    /* The slot of INPUT_BLOCK is the volume of `block`; set both through launch_set_block.
       INPUT_SMEM is the block's total in bytes, and INPUT_CU_MODE is 1 when on. */
    int64_t inputs[INPUT_COUNT];

    /* What a compiled kernel insists on. */
    int64_t static_smem;  /* the part of the total that is not dynamic, or UNKNOWN */
    int64_t launch_bound; /* or UNKNOWN */
    Shape required_block;
} Launch;

/* No input given. */
Launch launch_new(void);
void launch_set_block(Launch *launch, Shape block);
/* A copy with one input changed. A new block size keeps the block's rows where it can. */
Launch launch_with(const Launch *launch, Input input, int64_t value);

const char *input_field(Input input);  /* warp_size */
const char *input_option(Input input); /* warp-size */
/* As on a command line: --smem 16K. */
Label input_argument(const Launch *launch, Input input);
