sources += files('hardware.c', 'inputs.c', 'occupancy.c')
