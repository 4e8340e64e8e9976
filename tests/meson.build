cmocka = dependency('cmocka', required: false, disabler: true)
pytest = find_program('pytest-3', 'pytest', required: false, disabler: true)

# The CUDA toolkit's headers are oracles, where it is installed.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
toolkit_args = []
if nvcc.found()
  toolkit_args = ['-idirafter', import('fs').parent(nvcc.full_path()) / '../include']
endif

# Stand-in drivers and oracle programs that the tests load or run.
test_helpers = []
subdir('drivers')
subdir('fuzz')
subdir('bench')

unit_tests = []
foreach area : ['base', 'device', 'model', 'catalog', 'vendors', 'kernels', 'logs', 'measure', 'tui']
  subdir('unit' / area)
endforeach
foreach name : unit_tests
  program = executable(name.underscorify(), 'unit' / name + '.c',
    dependencies: [core, cmocka],
    c_args: ['-DFIXTURES="@0@"'.format(meson.current_source_dir() / 'fixtures'), toolkit_args],
    build_by_default: false)
  test(name, program, suite: 'unit', timeout: 300, depends: test_helpers)
endforeach

foreach suite : ['cli', 'tui']
  test(suite, pytest,
    args: [meson.current_source_dir() / suite],
    env: {'DEVINFO_BUILD': meson.project_build_root(), 'PYTHONDONTWRITEBYTECODE': '1'},
    depends: [devinfo, test_helpers], suite: suite, timeout: 1500, priority: 1)
endforeach
