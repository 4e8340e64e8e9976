sources += files('api.c', 'measure.c', 'ptx.c')
