sources += files(
  'advice.c', 'amd.c', 'baseline.c', 'checks.c', 'generic.c', 'grid.c', 'intel.c', 'kernel.c',
  'launch.c', 'nvidia.c', 'occupancy.c', 'plan.c', 'result.c', 'search.c')
