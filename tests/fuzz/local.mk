EXTRA_DIST += tests/fuzz
SOAK_TESTS += tests/fuzz/fuzz.bats

FUZZ_SECONDS = 10
fuzz: all tests/record/workload
	$(srcdir)/tests/fuzz/run . $(FUZZ_SECONDS) $(FUZZ_TARGETS)
.PHONY: fuzz
