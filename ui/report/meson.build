sources += files('checkup.c', 'comparison.c', 'lists.c', 'records.c', 'report.c', 'sheet.c')
