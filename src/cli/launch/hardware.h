/* Adds what live devices say to a plan. */
#pragma once

#include "cli/commands.h"
#include "model/plan.h"

/* Counts every row with --measure; without it, asks only about clusters. Complains itself. */
Status ask_hardware(const Options *options, Plan *plan);
