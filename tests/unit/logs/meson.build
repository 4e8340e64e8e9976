unit_tests += ['logs/test_logs']
