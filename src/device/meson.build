sources += files(
  'cuda_readings.c', 'device.c', 'inventory.c', 'live_id.c', 'lookup.c', 'opencl_readings.c',
  'properties.c', 'property_table.c', 'readings.c', 'snapshot.c')
