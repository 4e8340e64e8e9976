/* A stand-in libcuda.so.1 that answers from its script. */
#include <string.h>

#include "script.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { INVALID_VALUE = 1, NOT_INITIALIZED = 3, NO_DEVICE = 100, INVALID_DEVICE = 101 };

static int initialised;

static int copy_out(int scope, int code, void *out, size_t room)
{
    Scripted answer = scripted(scope, code);
    if (answer.error || !answer.bytes)
        return answer.error ? answer.error : INVALID_VALUE;
    memcpy(out, answer.bytes, answer.size < room ? answer.size : room);
    return 0;
}

int cuInit(unsigned flags)
{
    int error = flags ? INVALID_VALUE : scripted(DRIVER_SCOPE, AT_START).error;
    if (!error && scripted_int(DRIVER_SCOPE, AT_COUNT, 0) == 0)
        error = NO_DEVICE;
    initialised = !error;
    return error;
}

int cuDriverGetVersion(int *version)
{
    return copy_out(DRIVER_SCOPE, AT_VERSION, version, sizeof *version);
}

int cuGetErrorName(int result, const char **name)
{
    *name = result == 999 ? "CUDA_ERROR_UNKNOWN" : NULL;
    return *name ? 0 : INVALID_VALUE;
}

int cuDeviceGetCount(int *count)
{
    return initialised ? copy_out(DRIVER_SCOPE, AT_COUNT, count, sizeof *count) : NOT_INITIALIZED;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return ordinal >= 0 && ordinal < scripted_int(DRIVER_SCOPE, AT_COUNT, 0) ? 0 : INVALID_DEVICE;
}

int cuDeviceGetName(char *name, int size, int device)
{
    return copy_out(device, AT_NAME, name, size);
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    return copy_out(device, attribute, value, sizeof *value);
}

int cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    return copy_out(device, AT_MEMORY, bytes, sizeof *bytes);
}

int cuDeviceGetUuid_v2(void *uuid, int device)
{
    return copy_out(device, AT_UUID, uuid, 16);
}
