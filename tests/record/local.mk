BATS_TESTS += \
	tests/record/buffers.bats \
	tests/record/command.bats \
	tests/record/damage.bats \
	tests/record/events.bats \
	tests/record/facts.bats \
	tests/record/flaws.bats \
	tests/record/format.bats \
	tests/record/growth.bats \
	tests/record/patterns.bats \
	tests/record/processes.bats \
	tests/record/prototypes.bats \
	tests/record/signals.bats
EXTRA_DIST += tests/record/record.bash

check_PROGRAMS += tests/record/verify tests/record/workload tests/record/workload-static
tests_record_verify_SOURCES = tests/record/programs/verify.c tests/record/programs/hash.h

tests_record_workload_SOURCES = \
	tests/record/programs/damage.c \
	tests/record/programs/events.c \
	tests/record/programs/restrictions.c \
	tests/record/programs/hash.h \
	tests/record/programs/interruptions.c \
	tests/record/programs/serving.c \
	tests/record/programs/workload.c tests/record/programs/workload.h
tests_record_workload_LDADD = liblttctf.la
tests_record_workload_LDFLAGS = $(NO_WRAPPER)

# Libtool's -static takes liblttctf.a and leaves libc shared, so the shim still loads.
tests_record_workload_static_SOURCES = $(tests_record_workload_SOURCES)
tests_record_workload_static_LDADD = liblttctf.la
tests_record_workload_static_LDFLAGS = $(NO_WRAPPER) -static

check_PROGRAMS += tests/record/many-kinds tests/record/many-stacks
tests_record_many_kinds_SOURCES = tests/record/programs/many-kinds.c
tests_record_many_kinds_LDADD = liblttctf.la
tests_record_many_kinds_LDFLAGS = $(NO_WRAPPER)
tests_record_many_stacks_SOURCES = tests/record/programs/many-stacks.c
