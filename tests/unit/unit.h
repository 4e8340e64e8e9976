/* cmocka, with the headers that it needs first, and seeded random numbers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A number from low to high, both included. The same seed gives the same run everywhere. */
static inline int64_t random_between(uint64_t *seed, int64_t low, int64_t high)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (int64_t)((*seed >> 24) % (uint64_t)(high - low + 1));
}
