/* Brings files and pipes into memory, and walks folders. */
#pragma once

#include "kernels/reader.h"

/* Calls `reader` on a file's bytes, or reports why it cannot. */
void read_file(Reading *reading, const char *path, Reader *reader);
void read_descriptor(Reading *reading, int descriptor, Reader *reader);

/* Calls `visit` for each regular file in and below the folder reading->file, in the order of their
   names and with reading->file set to the file's path. */
void walk_folder(Reading *reading, void (*visit)(Reading *reading));
