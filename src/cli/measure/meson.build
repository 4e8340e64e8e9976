sources += files('inquiry.c', 'measure.c', 'trials.c')
