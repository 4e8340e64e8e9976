/* Why something failed, as one line for the user: the cause, then the fix. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

typedef struct {
    char message[1024];
} Error;

void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* Sets the message and is false: `return FAIL(error, "...")`. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
