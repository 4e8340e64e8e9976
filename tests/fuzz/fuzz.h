/* A target is one file that defines LLVMFuzzerTestOneInput, most simply as a call of fuzz_reader.
 */
#pragma once

#include "kernels/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Runs a reader with and without devices, and aborts on a record that no reader may give. */
int fuzz_reader(Reader *reader, const uint8_t *data, size_t size);
