# Unit tests use cmocka and the others bats. Both speak TAP.
check_PROGRAMS =
check_LTLIBRARIES =
UNIT_TESTS =
BATS_TESTS =

TESTS = $(BATS_TESTS) $(UNIT_TESTS)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = $(srcdir)/tests/run-tap
AM_TESTS_ENVIRONMENT = export BUILD='$(abs_builddir)' SOURCE='$(abs_srcdir)';
EXTRA_DIST += tests/expected-skips.txt tests/helpers.bash tests/run-tap tests/summarize $(BATS_TESTS)

if HAVE_CMOCKA
check_PROGRAMS += $(UNIT_TESTS)
else
check-local:
	@echo 'the tests need cmocka; on Debian, install libcmocka-dev and run configure again' >&2; exit 1
endif
UNIT_LIBS = $(SESSIOND_LIBS) $(CMOCKA_LIBS)

# Real executables rather than libtool's scripts, which would be traced too.
AM_LDFLAGS = -pthread
NO_WRAPPER = $(AM_LDFLAGS) -no-install

# `make soak` runs the tests that take too long for `make check`.
SOAK_TESTS =
EXTRA_DIST += $(SOAK_TESTS)
# Automake writes a rule to run a test only if TESTS can hold it.
if NEVER
TESTS += $(SOAK_TESTS)
endif
.PHONY: soak
soak:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(SOAK_TESTS)' TEST_SUITE_LOG=soak.log
