sources += files('measure.c', 'probe.c')
