sources += files('amd_architectures.c', 'architectures.c', 'intel_architectures.c', 'nvidia_architectures.c', 'products.c')
