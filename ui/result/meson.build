sources += files(
  'cells.c', 'changes.c', 'charts.c', 'columns.c', 'differences.c', 'explanation.c', 'figures.c',
  'findings.c', 'listing.c', 'names.c', 'phrases.c', 'records.c', 'refusals.c', 'remarks.c',
  'sections.c', 'sorting.c', 'tally.c', 'views.c')
