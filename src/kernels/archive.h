/* A static library, as GNU, BSD and thin `ar` write it. */
#pragma once

#include "kernels/reader.h"

bool is_archive(Bytes bytes);
Reader read_archive;
