sources += files(
  '../src/base/child.c',
  'discovery.c', 'library.c', 'probe.c', 'registry.c', 'request.c',
  'cuda/cuda.c', 'cuda/probe.c',
  'doctor/doctor.c', 'doctor/hardware.c', 'doctor/host.c',
  'opencl/icds.c', 'opencl/opencl.c', 'opencl/probe.c', 'opencl/query.c', 'opencl/vendors.c')
libraries += cc.find_library('dl', required: false)
cc.has_header('CL/cl.h', required: true, args: '-DCL_TARGET_OPENCL_VERSION=300')
subdir('cuda/measure')
subdir('opencl/measure')
subdir('opencl/build')
