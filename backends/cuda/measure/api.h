/* The part of the Driver API that runs kernels. A test checks it against cuda.h. */
#pragma once

#include "backends/cuda/cuda.h"

enum {
    CUDA_INVALID_VALUE = 1,
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_DEVICE_UNAVAILABLE = 46,
    CUDA_JIT_COMPILER_NOT_FOUND = 221,
    CUDA_JIT_COMPILATION_DISABLED = 223,
    CUDA_LAUNCH_OUT_OF_RESOURCES = 701,
    CUDA_INVALID_CLUSTER_SIZE = 912,
};

enum { ATTRIBUTE_SM_COUNT = 16, ATTRIBUTE_COMPUTE_MODE = 20 };
enum { MODE_PROHIBITED = 2, MODE_EXCLUSIVE_PROCESS = 3 };
enum {
    FUNCTION_REGS = 4,
    FUNCTION_MAX_DYNAMIC_SMEM = 8,
    FUNCTION_CARVEOUT = 9, /* -1 for no preference */
    FUNCTION_LARGE_CLUSTERS = 14,
};
enum { LAUNCH_CLUSTER_SHAPE = 4 };

typedef struct {
    int id;
    union {
        unsigned cluster[3];
        uint64_t padding[8];
    } value;
} LaunchAttribute;

typedef struct {
    unsigned grid[3], block[3], smem;
    void *stream;
    LaunchAttribute *attributes;
    unsigned attribute_count;
} LaunchConfig;

/* One device, with its context current. */
typedef struct {
    Cuda cuda;
    CudaDevice device;

    CudaResult (*cuDevicePrimaryCtxRetain)(void **context, CudaDevice device);
    CudaResult (*cuCtxSetCurrent)(void *context);
    CudaResult (*cuMemAlloc_v2)(uint64_t *address, size_t size);
    CudaResult (*cuMemsetD8_v2)(uint64_t address, unsigned char byte, size_t size);
    CudaResult (*cuMemcpyDtoH_v2)(void *to, uint64_t from, size_t size);
    CudaResult (*cuModuleLoadData)(void **module, const void *image);
    CudaResult (*cuModuleUnload)(void *module);
    CudaResult (*cuModuleGetFunction)(void **function, void *module, const char *name);
    CudaResult (*cuFuncGetAttribute)(int *value, int attribute, void *function);
    CudaResult (*cuFuncSetAttribute)(void *function, int attribute, int value);
    CudaResult (*cuOccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, void *function,
                                                              int threads, size_t smem);
    CudaResult (*cuLaunchKernel)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z,
                                 unsigned smem, void *stream, void **arguments, void **extra);

    /* Only after gpu_bind_clusters: a driver before CUDA 11.8 has none of these. */
    CudaResult (*cuOccupancyMaxPotentialClusterSize)(int *size, void *function,
                                                     const LaunchConfig *config);
    CudaResult (*cuOccupancyMaxActiveClusters)(int *clusters, void *function,
                                               const LaunchConfig *config);
    CudaResult (*cuLaunchKernelEx)(const LaunchConfig *config, void *function, void **arguments,
                                   void **extra);
} Gpu;

bool gpu_open(const Job *job, Gpu *gpu, Error *error);
bool gpu_bind_clusters(Gpu *gpu, Error *error);
/* Like cuda_check, and says what to do about a GPU that is taken or full. */
bool gpu_check(const Gpu *gpu, CudaResult result, const char *call, Error *error);

#define GPU_CALL(gpu, error, function, ...)                                                        \
    gpu_check(gpu, (gpu)->function(__VA_ARGS__), #function, error)
