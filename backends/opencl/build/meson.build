sources += files('build.c')
