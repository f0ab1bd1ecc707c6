BATS_TESTS += \
	tests/live/figures.bats \
	tests/live/metrics.bats \
	tests/live/screen.bats \
	tests/live/watch.bats
SOAK_TESTS += tests/live/soak.bats
EXTRA_DIST += tests/live/live.bash tests/live/stalled-scraper.py

check_PROGRAMS += tests/live/worker
tests_live_worker_SOURCES = tests/live/programs/worker.c
tests_live_worker_CFLAGS = $(AM_CFLAGS) -g -fno-builtin -fno-optimize-sibling-calls
tests_live_worker_LDADD = liblttctf.la
tests_live_worker_LDFLAGS = $(NO_WRAPPER)
