/* The probe kernel, in OpenCL C 1.1, and one launch of it.

   Each work-group that finds the gate open counts itself, and its work-items spin for some rounds.
   A work-item closes the gate before it leaves, so the groups counted all ran at one moment, and
   the others leave at once. No group ever waits for another. */
#pragma once

#include "backends/opencl/opencl.h"
#include "model/measurement.h"

typedef struct {
    OPENCL_FUNCTION(clCreateContext);
    OPENCL_FUNCTION(clCreateCommandQueue);
    OPENCL_FUNCTION(clCreateBuffer);
    OPENCL_FUNCTION(clCreateProgramWithSource);
    OPENCL_FUNCTION(clBuildProgram);
    OPENCL_FUNCTION(clCreateKernel);
    OPENCL_FUNCTION(clSetKernelArg);
    OPENCL_FUNCTION(clGetKernelWorkGroupInfo);
    OPENCL_FUNCTION(clEnqueueWriteBuffer);
    OPENCL_FUNCTION(clEnqueueNDRangeKernel);
    OPENCL_FUNCTION(clEnqueueReadBuffer);

    cl_device_type type;
    cl_uint compute_units;
    cl_ulong local_bytes;
    int64_t local_overhead; /* that the driver adds to a kernel's local memory */

    cl_command_queue queue;
    cl_mem tally;
    cl_kernel kernels[2][2]; /* by whether it has a barrier, then local memory */
} GroupProbe;

/* Nothing is released: the process ends with its job. */
bool group_probe_open(const Job *job, GroupProbe *probe, Error *error);
/* The work-groups that ran at once, or 0 if the device refuses the launch. */
bool group_probe_run(const GroupProbe *probe, const Trial *trial, cl_uint rounds, int64_t *groups,
                     Error *error);
