unit_tests += ['device/test_child', 'device/test_host']
