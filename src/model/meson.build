sources += files('amd.c', 'generic.c', 'intel.c', 'kernel.c', 'launch.c', 'nvidia.c', 'occupancy.c')
