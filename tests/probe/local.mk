EXTRA_DIST += tests/probe/probe.bash

UNIT_TESTS += tests/probe/stacks-test
tests_probe_stacks_test_LDADD = $(REMOTE_LIBS) tools/libcommon.a $(CMOCKA_LIBS)
