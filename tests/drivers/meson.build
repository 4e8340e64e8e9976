# tests/standins.py copies these libraries and writes a script beside each copy. Several copies can
# share a process, so each must bind to its own symbols.
dl = cc.find_library('dl', required: false)
stand_in_link_args = ['-Wl,-Bsymbolic']
stand_in_cuda_sources = files('cuda.c', 'script.c')
stand_in_icd_sources = files('icd.c', 'script.c')
foreach name, stand_in : {'cuda': stand_in_cuda_sources, 'icd': stand_in_icd_sources}
  test_helpers += shared_module('stand_in_' + name, stand_in,
    name_prefix: '', dependencies: dl, link_args: stand_in_link_args)
endforeach
test_helpers += executable('cuinit', 'cuinit.c', dependencies: dl)

subdir('measure')
subdir('build')
