unit_tests += ['model/test_h100', 'model/test_nvidia_oracle', 'model/test_properties']
