sources += files('catalog.c', 'doctor.c', 'info.c', 'list.c', 'selection.c')
