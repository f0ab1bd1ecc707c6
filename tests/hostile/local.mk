BATS_TESTS += \
	tests/hostile/clock.bats \
	tests/hostile/go.bats \
	tests/hostile/machine.bats \
	tests/hostile/scribbles.bats \
	tests/hostile/static-tls.bats \
	tests/hostile/time-namespaces.bats
SOAK_TESTS += tests/hostile/clock-soak.bats
EXTRA_DIST += tests/hostile/clock.bash tests/hostile/clock-error.py
EXTRA_DIST += tests/hostile/programs/tls-host.c tests/hostile/programs/tls-plugin.c

check_PROGRAMS += tests/hostile/warp
tests_hostile_warp_SOURCES = tests/hostile/programs/warp.c tests/hostile/programs/warp.h

# -rpath makes libtool build a shared library that is not installed.
check_LTLIBRARIES += tests/hostile/libwarp.la
tests_hostile_libwarp_la_SOURCES = tests/hostile/programs/libwarp.c tests/hostile/programs/warp.h
tests_hostile_libwarp_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere

UNIT_TESTS += tests/hostile/calibration-test
tests_hostile_calibration_test_LDADD = $(UNIT_LIBS)
