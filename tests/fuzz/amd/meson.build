fuzz_targets += {'amd': files('amd.c')}
