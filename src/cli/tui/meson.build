sources += files('command_line.c', 'drivers.c', 'loader.c', 'tui.c')
