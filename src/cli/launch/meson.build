sources += files(
  'baseline.c', 'hardware.c', 'inputs.c', 'occupancy.c', 'report.c', 'saved_results.c')
