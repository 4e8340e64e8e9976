/* Target IDs, such as gfx90a:sramecc+:xnack-. */
#pragma once

#include <gelf.h>

#include "base/units.h"
#include "device/architecture.h"

/* EI_ABIVERSION of each code object version. */
enum { CODE_OBJECT_V3 = 1, CODE_OBJECT_V4 = 2 };

/* What a code object was built for. */
Label target_of_code_object(const GElf_Ehdr *header);
/* NULL for a processor that devinfo does not know. */
const AmdRules *target_rules(const char *id);

/* As image_rank, where both names start with gfx. */
int amd_image_rank(const char *image, const char *target);
