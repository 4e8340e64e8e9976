sources += files('comparison.c', 'lists.c', 'records.c', 'report.c', 'sheet.c')
