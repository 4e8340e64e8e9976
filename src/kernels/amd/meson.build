sources += files('amd.c')
