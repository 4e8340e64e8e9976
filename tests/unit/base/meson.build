unit_tests += ['base/test_text', 'base/test_units']
