sources += files(
  '../src/base/child.c',
  'library.c', 'registry.c', 'request.c',
  'cuda/cuda.c',
  'opencl/opencl.c', 'opencl/vendors.c')
libraries += cc.find_library('dl', required: false)
cc.has_header('CL/cl.h', required: true, args: '-DCL_TARGET_OPENCL_VERSION=300')
subdir('cuda/measure')
subdir('opencl/measure')
subdir('opencl/build')
