BATS_TESTS += tests/tracepoint/types.bats
EXTRA_DIST += tests/tracepoint/programs tests/tracepoint/tracepoint.bash
