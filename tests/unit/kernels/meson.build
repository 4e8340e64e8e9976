unit_tests += ['kernels/test_scan']
