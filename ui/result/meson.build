sources += files('changes.c', 'columns.c', 'names.c', 'phrases.c', 'refusals.c', 'remarks.c')
