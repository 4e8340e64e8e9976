subdir('measure')
subdir('build')
