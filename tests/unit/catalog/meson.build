unit_tests += ['catalog/test_products']
