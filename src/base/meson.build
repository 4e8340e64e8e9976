sources += files('error.c', 'json.c', 'json_file.c', 'memory.c', 'text.c', 'units.c', 'value.c', 'writer.c')
