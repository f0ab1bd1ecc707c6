EXTRA_DIST += tests/probe/probe.bash

BATS_TESTS += tests/probe/threads-periods.bats tests/probe/threads.bats
EXTRA_DIST += tests/probe/programs/make-states.py tests/probe/programs/threads.c

BATS_TESTS += tests/probe/cpu.bats tests/probe/stacks.bats
EXTRA_DIST += tests/probe/cpu.bash tests/probe/programs/spin.c tests/probe/programs/spin.go
UNIT_TESTS += tests/probe/stacks-test
tests_probe_stacks_test_LDADD = $(REMOTE_LIBS) tools/libcommon.a $(CMOCKA_LIBS)

BATS_TESTS += \
	tests/probe/events.bats \
	tests/probe/events-joins.bats \
	tests/probe/events-sessions.bats
UNIT_TESTS += tests/probe/events-test
# The test stands in for the kernel, the clock and the writer.
tests_probe_events_test_SOURCES = tests/probe/events-test.c \
	tools/probe/activity.c tools/probe/perf.c tools/probe/perf-ring.c tools/probe/process.c
tests_probe_events_test_CFLAGS = $(AM_CFLAGS)
tests_probe_events_test_LDADD = tools/libctf.la tools/libcommon.a $(CMOCKA_LIBS)
EXTRA_DIST += \
	tests/probe/events.bash \
	tests/probe/programs/events-refused.c \
	tests/probe/programs/events-steps.c

BATS_TESTS += tests/probe/why.bats tests/probe/why-servers.bats
EXTRA_DIST += tests/probe/why.bash tests/probe/programs/slow.c tests/probe/programs/slow-disk.c
