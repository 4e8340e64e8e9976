sources += files(
  'amd_architectures.c',
  'architectures.c',
  'intel_architectures.c',
  'names.c',
  'nvidia_architectures.c',
  'nvidia_products.c',
  'products.c',
  'suggestions.c',
)
