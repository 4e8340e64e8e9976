/* A stand-in OpenCL ICD with one platform, which answers from its script. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <string.h>

#include "script.h"

typedef struct {
    const cl_icd_dispatch *dispatch;
    int scope;
} Object;

/* Not static, so that another file of the library can add functions in a constructor. */
cl_icd_dispatch stand_in_dispatch;

static Object platform = {&stand_in_dispatch, DRIVER_SCOPE}, devices[MOST_STAND_IN_DEVICES];

static cl_int get_info(const void *object, cl_uint code, size_t room, void *out, size_t *size)
{
    Scripted answer = scripted(((const Object *)object)->scope, (int)code);
    if (answer.error)
        return answer.error;
    if (!answer.bytes || (out && room < answer.size))
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, answer.bytes, answer.size);
    if (size)
        *size = answer.size;
    return CL_SUCCESS;
}

static cl_int get_platform_info(cl_platform_id id, cl_uint code, size_t room, void *out,
                                size_t *size)
{
    return get_info(id, code, room, out, size);
}

static cl_int get_device_info(cl_device_id id, cl_uint code, size_t room, void *out, size_t *size)
{
    return get_info(id, code, room, out, size);
}

static cl_int get_devices(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *out,
                          cl_uint *count)
{
    (void)id, (void)type;
    cl_int error = scripted(DRIVER_SCOPE, AT_COUNT).error;
    cl_uint total = scripted_int(DRIVER_SCOPE, AT_COUNT, 0);
    for (cl_uint i = 0; out && i < room && i < total && i < MOST_STAND_IN_DEVICES; i++) {
        devices[i] = (Object){&stand_in_dispatch, (int)i};
        out[i] = (cl_device_id)&devices[i];
    }
    if (count)
        *count = total;
    return error ? error : total ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *out, cl_uint *count)
{
    stand_in_dispatch.clGetPlatformInfo = get_platform_info;
    stand_in_dispatch.clGetDeviceIDs = get_devices;
    stand_in_dispatch.clGetDeviceInfo = get_device_info;
    if (out && room)
        *out = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return scripted(DRIVER_SCOPE, AT_START).error;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)get_platforms;
    return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)get_platform_info : NULL;
}
