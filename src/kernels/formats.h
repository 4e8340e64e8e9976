/* Recognises a format by its content, and hands the bytes to its reader. */
#pragma once

#include "kernels/reader.h"

/* A whole file: a binary format, or else a build log. */
Reader read_by_content;

/* An executable, a shared library or an object. */
Reader read_host_file;
