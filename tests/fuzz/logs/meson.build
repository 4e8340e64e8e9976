fuzz_targets += {'log': files('log.c')}
