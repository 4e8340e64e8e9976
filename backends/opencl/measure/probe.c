#include "backends/opencl/measure/probe.h"

/* Devices disagree on what a compute unit is, so far more groups are offered than any holds. */
enum { OFFERED_PER_UNIT = 128, FEWEST_OFFERED = 4096, MOST_OFFERED = 128 * 1024 };
enum { TALLY_CLOSED, TALLY_GROUPS, TALLY_SINK, TALLY_SIZE };

/* Barriers and local memory each limit the groups on some device, even a single byte, so there is
   a kernel with and without each. */
static const char source[] =
    "#define TALLY volatile global uint *tally, uint rounds\n"
    "uint count(TALLY)\n"
    "{\n"
    "    if (tally[0])\n"
    "        return 0;\n"
    "    if (!(get_local_id(0) | get_local_id(1) | get_local_id(2)) && !atomic_or(tally, 0))\n"
    "        atomic_inc(tally + 1);\n"
    "    uint noise = rounds;\n"
    "    for (uint i = 0; i < rounds; i++)\n"
    "        noise = noise * noise + i;\n"
    "    if (noise == get_local_id(0) + 1)\n"
    "        tally[2] = noise;\n"
    "    if (!tally[0])\n"
    "        atomic_xchg(tally, 1);\n"
    "    return noise;\n"
    "}\n"
    "#define POOL volatile local uchar *pool\n"
    "#define MEET barrier(CLK_GLOBAL_MEM_FENCE); if (!rounds) tally[2] = 0\n"
    "kernel void bare(TALLY) { count(tally, rounds); }\n"
    "kernel void pooled(TALLY, POOL) { *pool = count(tally, rounds); }\n"
    "kernel void meeting(TALLY) { count(tally, rounds); MEET; }\n"
    "kernel void pooled_meeting(TALLY, POOL) { *pool = count(tally, rounds); MEET; }\n";

static const char *const kernel_names[2][2] = {{"bare", "pooled"}, {"meeting", "pooled_meeting"}};

static const Symbol symbols[] = {
    SYMBOL(GroupProbe, clCreateContext),          SYMBOL(GroupProbe, clCreateCommandQueue),
    SYMBOL(GroupProbe, clCreateBuffer),           SYMBOL(GroupProbe, clCreateProgramWithSource),
    SYMBOL(GroupProbe, clBuildProgram),           SYMBOL(GroupProbe, clCreateKernel),
    SYMBOL(GroupProbe, clSetKernelArg),           SYMBOL(GroupProbe, clEnqueueWriteBuffer),
    SYMBOL(GroupProbe, clEnqueueNDRangeKernel),   SYMBOL(GroupProbe, clEnqueueReadBuffer),
    SYMBOL(GroupProbe, clGetKernelWorkGroupInfo),
};

static bool check(cl_int result, const char *call, Error *error)
{
    switch (result) {
    case CL_DEVICE_NOT_AVAILABLE:
        return FAIL(error, "the device is busy, or another process holds it in exclusive mode; "
                           "try again later, or choose another with -d");
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_RESOURCES:
    case CL_OUT_OF_HOST_MEMORY:
        return FAIL(error, "the device is out of memory (%s); free some, or choose another with -d",
                    call);
    case CL_COMPILER_NOT_AVAILABLE:
        return FAIL(error, "the driver has no OpenCL C compiler to build the probe with");
    default:
        return opencl_check(result, call, error);
    }
}

static bool read_limits(const Opencl *opencl, cl_device_id device, GroupProbe *probe, Error *error)
{
    const struct {
        cl_device_info name;
        size_t size;
        void *value;
    } limits[] = {
        {CL_DEVICE_TYPE, sizeof probe->type, &probe->type},
        {CL_DEVICE_MAX_COMPUTE_UNITS, sizeof probe->compute_units, &probe->compute_units},
        {CL_DEVICE_LOCAL_MEM_SIZE, sizeof probe->local_bytes, &probe->local_bytes},
    };
    cl_int result = CL_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(limits) && result == CL_SUCCESS; i++)
        result =
            opencl->clGetDeviceInfo(device, limits[i].name, limits[i].size, limits[i].value, NULL);
    return check(result, "clGetDeviceInfo", error);
}

static bool build(GroupProbe *probe, cl_context context, cl_device_id device, Error *error)
{
    cl_int result = CL_SUCCESS;
    cl_program program =
        probe->clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, &result);
    if (!check(result, "clCreateProgramWithSource", error) ||
        !check(probe->clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram", error))
        return false;
    for (int meets = 0; meets < 2; meets++)
        for (int pooled = 0; pooled < 2 && result == CL_SUCCESS; pooled++)
            probe->kernels[meets][pooled] =
                probe->clCreateKernel(program, kernel_names[meets][pooled], &result);
    return check(result, "clCreateKernel", error);
}

/* NVIDIA's driver adds a few bytes, which would cost a group at each allocation boundary. */
static bool find_local_overhead(GroupProbe *probe, cl_device_id device, Error *error)
{
    enum { SAMPLE = KIB };
    cl_kernel kernel = probe->kernels[true][true];
    cl_ulong total = 0;
    cl_int result = probe->clSetKernelArg(kernel, 2, SAMPLE, NULL);
    if (result == CL_SUCCESS)
        result = probe->clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE,
                                                 sizeof total, &total, NULL);
    probe->local_overhead = larger((int64_t)total - SAMPLE, 0);
    return check(result, "clGetKernelWorkGroupInfo", error);
}

bool group_probe_open(const Job *job, GroupProbe *probe, Error *error)
{
    Opencl opencl;
    OpenclDevice found;
    if (!opencl_open_device(job, &opencl, &found, error) ||
        !library_bind(opencl.library, symbols, COUNT_OF(symbols), probe, error) ||
        !read_limits(&opencl, found.device, probe, error))
        return false;
    cl_int result = CL_SUCCESS;
    cl_context_properties platform[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)found.platform,
                                        0};
    cl_context context = probe->clCreateContext(platform, 1, &found.device, NULL, NULL, &result);
    if (!check(result, "clCreateContext", error))
        return false;
    probe->queue = probe->clCreateCommandQueue(context, found.device, 0, &result);
    if (!check(result, "clCreateCommandQueue", error))
        return false;
    probe->tally = probe->clCreateBuffer(context, CL_MEM_READ_WRITE, TALLY_SIZE * sizeof(cl_uint),
                                         NULL, &result);
    return check(result, "clCreateBuffer", error) && build(probe, context, found.device, error) &&
           find_local_overhead(probe, found.device, error);
}

static cl_int enqueue(const GroupProbe *probe, const Trial *trial, cl_uint rounds)
{
    cl_kernel kernel = probe->kernels[trial->barriers > 0][trial->smem > 0];
    int64_t offered = (int64_t)probe->compute_units * OFFERED_PER_UNIT;
    offered = smaller(larger(offered, FEWEST_OFFERED), MOST_OFFERED);
    const int64_t *block = trial->block.size;
    size_t group[] = {block[0], block[1], block[2]};
    size_t items[] = {block[0] * offered, block[1], block[2]};

    cl_int result = probe->clSetKernelArg(kernel, 0, sizeof(cl_mem), &probe->tally);
    if (result == CL_SUCCESS)
        result = probe->clSetKernelArg(kernel, 1, sizeof rounds, &rounds);
    if (result == CL_SUCCESS && trial->smem > 0)
        result =
            probe->clSetKernelArg(kernel, 2, larger(trial->smem - probe->local_overhead, 1), NULL);
    if (result != CL_SUCCESS)
        return result;
    return probe->clEnqueueNDRangeKernel(probe->queue, kernel, shape_rank(trial->block), NULL,
                                         items, group, 0, NULL, NULL);
}

static bool is_refusal(cl_int result)
{
    return result == CL_INVALID_WORK_GROUP_SIZE || result == CL_INVALID_WORK_ITEM_SIZE ||
           result == CL_INVALID_GLOBAL_WORK_SIZE || result == CL_OUT_OF_RESOURCES;
}

bool group_probe_run(const GroupProbe *probe, const Trial *trial, cl_uint rounds, int64_t *groups,
                     Error *error)
{
    *groups = 0;
    /* Some drivers abort where they should refuse. */
    if ((cl_ulong)trial->smem > probe->local_bytes)
        return true;
    cl_uint tally[TALLY_SIZE] = {0};
    if (!check(probe->clEnqueueWriteBuffer(probe->queue, probe->tally, CL_TRUE, 0, sizeof tally,
                                           tally, 0, NULL, NULL),
               "clEnqueueWriteBuffer", error))
        return false;
    cl_int result = enqueue(probe, trial, rounds);
    if (result != CL_SUCCESS)
        return is_refusal(result) || check(result, "clEnqueueNDRangeKernel", error);
    result = probe->clEnqueueReadBuffer(probe->queue, probe->tally, CL_TRUE, 0, sizeof tally, tally,
                                        0, NULL, NULL);
    *groups = tally[TALLY_GROUPS];
    return check(result, "clEnqueueReadBuffer", error);
}
