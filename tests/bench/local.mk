# `make bench`. Nothing here is built by any other target.
BENCH_EXECUTABLES = \
	tests/bench/programs/clock \
	tests/bench/programs/many-threads \
	tests/bench/programs/functions \
	tests/bench/programs/gated-malloc \
	tests/bench/programs/kinds \
	tests/bench/programs/latency \
	tests/bench/programs/leaky \
	tests/bench/programs/live-blocks \
	tests/bench/programs/malloc \
	tests/bench/programs/outside-call \
	tests/bench/programs/paced \
	tests/bench/programs/plain-functions \
	tests/bench/programs/request \
	tests/bench/programs/site \
	tests/bench/programs/span \
	tests/bench/programs/spawn \
	tests/bench/programs/string \
	tests/bench/programs/syscalls \
	tests/bench/programs/tracepoint \
	tests/bench/programs/trivial \
	tests/bench/programs/usdt
if HAVE_LTTNG_UST
BENCH_EXECUTABLES += \
	tests/bench/programs/lttng-latency \
	tests/bench/programs/lttng-site \
	tests/bench/programs/lttng-span \
	tests/bench/programs/lttng-string \
	tests/bench/programs/lttng-tracepoint
endif
EXTRA_PROGRAMS += $(BENCH_EXECUTABLES)
CLEANFILES += $(BENCH_EXECUTABLES)
EXTRA_DIST += \
	tests/bench/chart \
	tests/bench/counts.bash \
	tests/bench/heaptrack.bash \
	tests/bench/lttctf.bash \
	tests/bench/lttng.bash \
	tests/bench/machine.bash \
	tests/bench/redis.bash \
	tests/bench/rows.bash \
	tests/bench/rows/attach.bash \
	tests/bench/rows/fields.bash \
	tests/bench/rows/functions.bash \
	tests/bench/rows/live.bash \
	tests/bench/rows/malloc.bash \
	tests/bench/rows/outside-calls.bash \
	tests/bench/rows/programs.bash \
	tests/bench/rows/reading.bash \
	tests/bench/rows/report.bash \
	tests/bench/rows/sampled-heap.bash \
	tests/bench/rows/sampling.bash \
	tests/bench/rows/scale.bash \
	tests/bench/rows/sessions.bash \
	tests/bench/rows/startup.bash \
	tests/bench/rows/syscalls.bash \
	tests/bench/rows/tracepoint.bash \
	tests/bench/rows/usdt.bash \
	tests/bench/rows/view.bash \
	tests/bench/run \
	tests/bench/view.cjs \
	tests/bench/table.bash \
	tests/bench/timing.bash \
	tests/bench/uftrace.bash

BENCH_TIMING = tests/bench/programs/timing.c tests/bench/programs/timing.h
# A loop that is off runs several times slower if it happens to straddle two cache lines.
BENCH_ALIGNED = $(AM_CFLAGS) -falign-loops=64

tests_bench_programs_clock_SOURCES = tests/bench/programs/clock.c $(BENCH_TIMING)
tests_bench_programs_clock_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_outside_call_SOURCES = tests/bench/programs/outside-call.c $(BENCH_TIMING)
tests_bench_programs_outside_call_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_many_threads_SOURCES = tests/bench/programs/many-threads.c
tests_bench_programs_many_threads_LDADD = liblttctf.la
tests_bench_programs_many_threads_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_functions_SOURCES = tests/bench/programs/functions.c $(BENCH_TIMING)
tests_bench_programs_functions_CFLAGS = $(AM_CFLAGS) -finstrument-functions
tests_bench_programs_functions_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_plain_functions_SOURCES = tests/bench/programs/plain-functions.c $(BENCH_TIMING)
tests_bench_programs_plain_functions_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_paced_SOURCES = tests/bench/programs/paced.c
tests_bench_programs_paced_LDADD = liblttctf.la
tests_bench_programs_paced_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_kinds_SOURCES = tests/bench/programs/kinds.c $(BENCH_TIMING)
tests_bench_programs_kinds_LDADD = liblttctf.la
tests_bench_programs_kinds_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_latency_SOURCES = tests/bench/programs/latency.c
tests_bench_programs_latency_LDADD = liblttctf.la
tests_bench_programs_latency_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_lttng_latency_SOURCES = tests/bench/programs/latency.c
tests_bench_programs_lttng_latency_CPPFLAGS = $(AM_CPPFLAGS) $(LTTNG_UST_CFLAGS) -DWITH_LTTNG
tests_bench_programs_lttng_latency_LDADD = $(LTTNG_UST_LIBS)
tests_bench_programs_lttng_latency_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_lttng_site_SOURCES = tests/bench/programs/site.c
tests_bench_programs_lttng_site_CPPFLAGS = $(AM_CPPFLAGS) $(LTTNG_UST_CFLAGS) -DWITH_LTTNG
tests_bench_programs_lttng_site_LDADD = $(LTTNG_UST_LIBS)
tests_bench_programs_lttng_site_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_lttng_span_SOURCES = tests/bench/programs/lttng-span.c $(BENCH_TIMING)
tests_bench_programs_lttng_span_CPPFLAGS = $(AM_CPPFLAGS) $(LTTNG_UST_CFLAGS)
tests_bench_programs_lttng_span_LDADD = $(LTTNG_UST_LIBS)
tests_bench_programs_lttng_span_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_lttng_string_SOURCES = tests/bench/programs/lttng-string.c $(BENCH_TIMING)
tests_bench_programs_lttng_string_CPPFLAGS = $(AM_CPPFLAGS) $(LTTNG_UST_CFLAGS)
tests_bench_programs_lttng_string_LDADD = $(LTTNG_UST_LIBS)
tests_bench_programs_lttng_string_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_lttng_tracepoint_SOURCES = tests/bench/programs/lttng-tracepoint.c \
	tests/bench/programs/lttng-provider.h $(BENCH_TIMING)
tests_bench_programs_lttng_tracepoint_CPPFLAGS = $(AM_CPPFLAGS) $(LTTNG_UST_CFLAGS)
tests_bench_programs_lttng_tracepoint_CFLAGS = $(BENCH_ALIGNED)
tests_bench_programs_lttng_tracepoint_LDADD = $(LTTNG_UST_LIBS)
tests_bench_programs_lttng_tracepoint_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_leaky_SOURCES = tests/bench/programs/leaky.c
tests_bench_programs_leaky_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_live_blocks_SOURCES = tests/bench/programs/live-blocks.c
tests_bench_programs_live_blocks_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_gated_malloc_SOURCES = tests/bench/programs/gated-malloc.c \
	tests/bench/programs/marked-pair.h $(BENCH_TIMING)
tests_bench_programs_gated_malloc_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_malloc_SOURCES = tests/bench/programs/malloc.c \
	tests/bench/programs/marked-pair.h $(BENCH_TIMING)
tests_bench_programs_malloc_CFLAGS = $(AM_CFLAGS) -fomit-frame-pointer
tests_bench_programs_malloc_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_spawn_SOURCES = tests/bench/programs/spawn.c $(BENCH_TIMING)
tests_bench_programs_spawn_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_site_SOURCES = tests/bench/programs/site.c
tests_bench_programs_site_LDADD = liblttctf.la
tests_bench_programs_site_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_request_SOURCES = tests/bench/programs/request.c $(BENCH_TIMING)
tests_bench_programs_request_CFLAGS = $(BENCH_ALIGNED)
tests_bench_programs_request_LDADD = liblttctf.la
tests_bench_programs_request_LDFLAGS = $(NO_WRAPPER)
tests_bench_programs_span_SOURCES = tests/bench/programs/span.c $(BENCH_TIMING)
tests_bench_programs_span_CFLAGS = $(BENCH_ALIGNED)
tests_bench_programs_span_LDADD = liblttctf.la
tests_bench_programs_span_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_string_SOURCES = tests/bench/programs/string.c $(BENCH_TIMING)
tests_bench_programs_string_CFLAGS = $(BENCH_ALIGNED)
tests_bench_programs_string_LDADD = liblttctf.la
tests_bench_programs_string_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_syscalls_SOURCES = tests/bench/programs/syscalls.c $(BENCH_TIMING)
tests_bench_programs_syscalls_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_tracepoint_SOURCES = tests/bench/programs/tracepoint.c $(BENCH_TIMING)
tests_bench_programs_tracepoint_CFLAGS = $(BENCH_ALIGNED)
tests_bench_programs_tracepoint_LDADD = liblttctf.la
tests_bench_programs_tracepoint_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_trivial_SOURCES = tests/bench/programs/trivial.c
tests_bench_programs_trivial_LDFLAGS = $(NO_WRAPPER)

tests_bench_programs_usdt_SOURCES = tests/bench/programs/usdt.c $(BENCH_TIMING)
tests_bench_programs_usdt_LDADD = liblttctf.la
tests_bench_programs_usdt_LDFLAGS = $(NO_WRAPPER)

bench: all
	@$(MAKE) $(AM_MAKEFLAGS) --no-print-directory $(BENCH_EXECUTABLES) tests/live/worker
	@BUILD='$(abs_builddir)' CC='$(CC)' CFLAGS='$(CFLAGS)' REPETITIONS='$(REPETITIONS)' \
		$(srcdir)/tests/bench/run $(ROWS)
.PHONY: bench
