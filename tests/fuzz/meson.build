# A folder adds a target as `fuzz_targets += {'name': files('name.c')}`. To build one:
#   CC=clang meson setup build-fuzz -Db_sanitize=address,undefined -Db_lundef=false \
#       -Dc_args=-fsanitize=fuzzer-no-link
#   ninja -C build-fuzz tests/fuzz/fuzz_name
fuzz_targets = {}
foreach name : ['archive', 'cubin', 'fatbin', 'host', 'names', 'triton']
  fuzz_targets += {name: files(name + '.c')}
endforeach
subdir('amd')
subdir('logs')
subdir('snapshot')

if cc.get_id() == 'clang'
  foreach name, target : fuzz_targets
    executable('fuzz_' + name, target, 'fuzz.c',
      dependencies: core, link_args: '-fsanitize=fuzzer', build_by_default: false)
  endforeach
endif
