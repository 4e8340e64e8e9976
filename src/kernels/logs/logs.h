/* Kernels in the text that compilers and linkers print. */
#pragma once

#include "kernels/reader.h"

/* The last resort: it gets every file and pipe of no binary format, which in a folder may be huge
   and not text at all. If it finds no kernels it says nothing; the scan does, where that is due. */
Reader read_log;
