BATS_TESTS += \
	tests/tracepoint/declared.bats \
	tests/tracepoint/edges.bats \
	tests/tracepoint/examples.bats \
	tests/tracepoint/linkage.bats \
	tests/tracepoint/list.bats \
	tests/tracepoint/misuse.bats \
	tests/tracepoint/types.bats
EXTRA_DIST += tests/tracepoint/programs tests/tracepoint/random-events.py \
	tests/tracepoint/tracepoint.bash

UNIT_TESTS += tests/tracepoint/descriptor-test
tests_tracepoint_descriptor_test_LDADD = $(UNIT_LIBS)
