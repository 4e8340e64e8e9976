sources += files('page.c', 'table.c')
subdir('tui')
subdir('report')
subdir('result')
