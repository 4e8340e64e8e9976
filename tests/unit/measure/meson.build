unit_tests += ['measure/test_ptx', 'measure/test_trials']
