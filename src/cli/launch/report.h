/* Runs the checks on a finished plan, and writes the answer in the format asked for. */
#pragma once

#include "cli/launch/inputs.h"

Status report(const Options *options, const Inputs *inputs, Writer *out);
