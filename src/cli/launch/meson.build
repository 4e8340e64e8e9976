sources += files('occupancy.c')
