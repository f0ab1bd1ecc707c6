EXTRA_DIST += tests/probe/probe.bash

BATS_TESTS += tests/probe/threads-periods.bats
EXTRA_DIST += tests/probe/programs/make-states.py

UNIT_TESTS += tests/probe/stacks-test
tests_probe_stacks_test_LDADD = $(REMOTE_LIBS) tools/libcommon.a $(CMOCKA_LIBS)
