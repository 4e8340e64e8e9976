sources += files('error.c', 'json.c', 'memory.c', 'text.c', 'units.c', 'value.c', 'writer.c')
