test_helpers += shared_module('stand_in_gpu', stand_in_cuda_sources, 'gpu.c',
  name_prefix: '', include_directories: includes, dependencies: dl, link_args: stand_in_link_args)
