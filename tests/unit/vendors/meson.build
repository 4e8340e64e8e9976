unit_tests += ['vendors/test_images', 'vendors/test_models']
