sources += files(
  'amd_architectures.c',
  'amd_products.c',
  'architectures.c',
  'geforce_products.c',
  'intel_architectures.c',
  'intel_products.c',
  'names.c',
  'nvidia_architectures.c',
  'nvidia_products.c',
  'products.c',
  'suggestions.c',
)
