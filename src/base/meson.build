sources += files(
  'child.c', 'error.c', 'file.c', 'json.c', 'json_file.c', 'memory.c', 'text.c', 'units.c',
  'value.c', 'writer.c')
libraries += [dependency('jansson', version: '>= 2.11'), dependency('threads')]
