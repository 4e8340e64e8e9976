sources += files('compilers.c', 'dump.c', 'lines.c', 'logs.c', 'records.c', 'settle.c', 'usage.c')
