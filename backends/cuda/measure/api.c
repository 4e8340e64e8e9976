#include "backends/cuda/measure/api.h"

static const Symbol symbols[] = {
    SYMBOL(Gpu, cuDevicePrimaryCtxRetain),
    SYMBOL(Gpu, cuCtxSetCurrent),
    SYMBOL(Gpu, cuMemAlloc_v2),
    SYMBOL(Gpu, cuMemsetD8_v2),
    SYMBOL(Gpu, cuMemcpyDtoH_v2),
    SYMBOL(Gpu, cuModuleLoadData),
    SYMBOL(Gpu, cuModuleUnload),
    SYMBOL(Gpu, cuModuleGetFunction),
    SYMBOL(Gpu, cuFuncGetAttribute),
    SYMBOL(Gpu, cuFuncSetAttribute),
    SYMBOL(Gpu, cuOccupancyMaxActiveBlocksPerMultiprocessor),
    SYMBOL(Gpu, cuLaunchKernel),
};

static const Symbol cluster_symbols[] = {
    SYMBOL(Gpu, cuOccupancyMaxPotentialClusterSize),
    SYMBOL(Gpu, cuOccupancyMaxActiveClusters),
    SYMBOL(Gpu, cuLaunchKernelEx),
};

static const char *why_unavailable(const Gpu *gpu)
{
    int mode = 0;
    gpu->cuda.cuDeviceGetAttribute(&mode, ATTRIBUTE_COMPUTE_MODE, gpu->device);
    if (mode == MODE_PROHIBITED)
        return "the GPU's compute mode prohibits all kernels; its administrator can change that";
    if (mode == MODE_EXCLUSIVE_PROCESS)
        return "the GPU is in exclusive mode and another process holds it; try again when it ends";
    return "the GPU is busy or unavailable; try again later, or choose another with -d";
}

static const char *explain(const Gpu *gpu, CudaResult result)
{
    switch (result) {
    case CUDA_OUT_OF_MEMORY:
        return "the GPU is out of memory; a CUDA context needs a few hundred MiB, so free some or "
               "choose another with -d";
    case CUDA_DEVICE_UNAVAILABLE:
        return why_unavailable(gpu);
    case CUDA_JIT_COMPILER_NOT_FOUND:
        return "the driver's PTX compiler is missing; install libnvidia-ptxjitcompiler.so.1";
    case CUDA_JIT_COMPILATION_DISABLED:
        return "the driver may not compile PTX; unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT";
    default:
        return NULL;
    }
}

bool gpu_check(const Gpu *gpu, CudaResult result, const char *call, Error *error)
{
    const char *explanation = explain(gpu, result);
    return explanation ? FAIL(error, "%s", explanation)
                       : cuda_check(&gpu->cuda, result, call, error);
}

bool gpu_open(const Job *job, Gpu *gpu, Error *error)
{
    void *context = NULL;
    return cuda_open_device(job, &gpu->cuda, &gpu->device, error) &&
           library_bind(gpu->cuda.library, symbols, COUNT_OF(symbols), gpu, error) &&
           GPU_CALL(gpu, error, cuDevicePrimaryCtxRetain, &context, gpu->device) &&
           GPU_CALL(gpu, error, cuCtxSetCurrent, context);
}

bool gpu_bind_clusters(Gpu *gpu, Error *error)
{
    return gpu->cuLaunchKernelEx ||
           library_bind(gpu->cuda.library, cluster_symbols, COUNT_OF(cluster_symbols), gpu, error);
}
