/* Adds programs and kernels to the stand-in ICD. Kernel n answers from scope FIRST_KERNEL + n, and
   the program from PROGRAM_SCOPE. Like NVIDIA's driver with a warm cache, it gives an empty log
   for a good build unless the cache is off. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <stdlib.h>
#include <string.h>

#include "script.h"

enum { PROGRAM_SCOPE = 99, FIRST_KERNEL, MOST_KERNELS = 8 };

typedef struct {
    const cl_icd_dispatch *dispatch;
    int scope;
} Object;

extern cl_icd_dispatch stand_in_dispatch;
static Object program = {&stand_in_dispatch, PROGRAM_SCOPE}, kernels[MOST_KERNELS];
static int has_log;

static cl_int answer(const void *object, cl_uint code, size_t room, void *out, size_t *size)
{
    return stand_in_dispatch.clGetDeviceInfo((cl_device_id)object, code, room, out, size);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *result)
{
    (void)properties, (void)count, (void)devices, (void)notify, (void)data;
    *result = CL_SUCCESS;
    return (cl_context)&program;
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *result)
{
    (void)context, (void)count, (void)texts, (void)lengths;
    *result = CL_SUCCESS;
    return (cl_program)&program;
}

static cl_int build(cl_program built, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    (void)built, (void)count, (void)devices, (void)notify, (void)data;
    cl_int result = scripted(PROGRAM_SCOPE, AT_START).error;
    has_log = result || (getenv("CUDA_CACHE_DISABLE") && strstr(options, "-cl-nv-verbose"));
    return result;
}

static cl_int get_log(cl_program built, cl_device_id device, cl_uint code, size_t room, void *out,
                      size_t *size)
{
    (void)device;
    return has_log ? answer(built, code, room, out, size) : CL_INVALID_VALUE;
}

static cl_int get_binary(cl_program built, cl_uint code, size_t room, void *out, size_t *size)
{
    (void)room, (void)size;
    if (code == CL_PROGRAM_BINARY_SIZES)
        return answer(built, CL_PROGRAM_BINARIES, 0, NULL, out);
    return answer(built, code, SIZE_MAX, *(void **)out, NULL);
}

static cl_int create_kernels(cl_program built, cl_uint room, cl_kernel *out, cl_uint *count)
{
    (void)built;
    for (cl_uint i = 0; i < room && i < MOST_KERNELS; i++) {
        kernels[i] = (Object){&stand_in_dispatch, FIRST_KERNEL + (int)i};
        out[i] = (cl_kernel)&kernels[i];
    }
    if (count)
        *count = scripted_int(PROGRAM_SCOPE, AT_COUNT, 0);
    return CL_SUCCESS;
}

static cl_int get_kernel_info(cl_kernel kernel, cl_uint code, size_t room, void *out, size_t *size)
{
    return answer(kernel, code, room, out, size);
}

static cl_int get_argument_info(cl_kernel kernel, cl_uint index, cl_uint code, size_t room,
                                void *out, size_t *size)
{
    (void)index;
    return answer(kernel, code, room, out, size);
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_uint code, size_t room,
                             void *out, size_t *size)
{
    (void)device;
    return answer(kernel, code, room, out, size);
}

static cl_int get_sub_group_info(cl_kernel kernel, cl_device_id device, cl_uint code,
                                 size_t input_size, const void *input, size_t room, void *out,
                                 size_t *size)
{
    (void)device, (void)input_size, (void)input;
    return answer(kernel, code, room, out, size);
}

__attribute__((constructor)) static void add_functions(void)
{
    stand_in_dispatch.clCreateContext = create_context;
    stand_in_dispatch.clCreateProgramWithSource = create_program;
    stand_in_dispatch.clBuildProgram = build;
    stand_in_dispatch.clGetProgramBuildInfo = get_log;
    stand_in_dispatch.clGetProgramInfo = get_binary;
    stand_in_dispatch.clCreateKernelsInProgram = create_kernels;
    stand_in_dispatch.clGetKernelInfo = get_kernel_info;
    stand_in_dispatch.clGetKernelArgInfo = get_argument_info;
    stand_in_dispatch.clGetKernelWorkGroupInfo = get_group_info;
    stand_in_dispatch.clGetKernelSubGroupInfo = get_sub_group_info;
}
