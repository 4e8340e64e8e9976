sources += files('bundle.c', 'code_object.c', 'descriptors.c', 'metadata.c', 'target.c')
libraries += [dependency('msgpack-c', 'msgpack'), dependency('zlib')]
