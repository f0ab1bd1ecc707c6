EXTRA_DIST += tests/attach/attach.bash

BATS_TESTS += tests/attach/shim.bats
EXTRA_DIST += \
	tests/attach/programs/late.c \
	tests/attach/programs/late-library.c \
	tests/attach/programs/late-operators.cpp

check_PROGRAMS += tests/attach/attacher
tests_attach_attacher_SOURCES = tests/attach/programs/attacher.c
tests_attach_attacher_LDADD = $(ATTACH_LIBS) tools/libcommon.a liblttctf/libshared.la
tests_attach_attacher_LDFLAGS = $(NO_WRAPPER) -Wl,--wrap=ptrace
EXTRA_DIST += \
	tests/attach/inject.bash \
	tests/attach/programs/loops.c \
	tests/attach/programs/registers.c \
	tests/attach/programs/situations.c \
	tests/attach/programs/stand-in.c \
	tests/attach/programs/waiter.c \
	tests/attach/programs/with-cgo.go
BATS_TESTS += tests/attach/inject.bats tests/attach/refusals.bats

BATS_TESTS += \
	tests/attach/command-servers.bats \
	tests/attach/command-sessions.bats \
	tests/attach/command.bats
EXTRA_DIST += tests/attach/command.bash

BATS_TESTS += \
	tests/attach/users-containers.bats \
	tests/attach/users-guards.bats \
	tests/attach/users.bats
EXTRA_DIST += \
	tests/attach/programs/older-kernel.c \
	tests/attach/users-forge.py \
	tests/attach/users.bash
