unit_tests += ['tui/test_canvas', 'tui/test_explorer', 'tui/test_keys', 'tui/test_layout']
