sources += files('builds.c', 'caps.c', 'clang.c', 'cuda.c', 'driver.c', 'flags.c', 'outcome.c',
  'output.c', 'ptx.c', 'source.c', 'workspace.c')
