/* Reads whole files into memory. Errors give the cause, and leave the name to the caller. */
#pragma once

#include "base/writer.h"

/* Appends all that a file or a pipe holds. The path - is standard input. */
bool read_whole_file(const char *path, size_t largest, Writer *bytes, Error *error);
