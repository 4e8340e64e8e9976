unit_tests += ['vendors/test_models']
