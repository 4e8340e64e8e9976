sources += files(
  'elf_file.c', 'files.c', 'folder.c', 'formats.c', 'host.c', 'images.c', 'names.c', 'parts.c',
  'reader.c', 'scan.c', 'unpack.c')
libraries += [
  dependency('threads'), dependency('libelf'), dependency('libzstd'), dependency('liblz4'),
  cc.find_library('iberty')]
subdir('amd')
subdir('logs')
