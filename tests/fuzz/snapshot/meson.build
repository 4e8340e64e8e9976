fuzz_targets += {'snapshot': files('snapshot.c')}
