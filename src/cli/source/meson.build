sources += files('source.c')
