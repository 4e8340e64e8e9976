/* The threads that readers run on. */
#pragma once

#include <pthread.h>

#include "kernels/reader.h"

/* The demangler recurses as deep as a symbol is long. Only the pages that it touches are real. */
enum { READER_STACK_SIZE = 64 * MIB };

bool start_reader_thread(pthread_t *thread, void *(*run)(void *), void *argument);
