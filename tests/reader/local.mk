BATS_TESTS += \
	tests/reader/convert.bats \
	tests/reader/ctf2.bats \
	tests/reader/damage.bats \
	tests/reader/filter-names.bats \
	tests/reader/library.bats \
	tests/reader/metadata.bats \
	tests/reader/packets.bats \
	tests/reader/peers.bats \
	tests/reader/print.bats \
	tests/reader/scale.bats \
	tests/reader/spans.bats
UNIT_TESTS += tests/reader/format-test tests/reader/library-test
EXTRA_DIST += \
	tests/reader/compare.py \
	tests/reader/random_ctf2.py \
	tests/reader/random_trace.py \
	tests/reader/reader.bash \
	tests/reader/scripted_trace.py \
	tests/reader/unwrap.py

tests_reader_format_test_LDADD = $(READING_LIBS) $(CMOCKA_LIBS)
tests_reader_library_test_LDADD = liblttctf-reader.la $(CMOCKA_LIBS)
tests_reader_library_test_LDFLAGS = $(NO_WRAPPER)

check_PROGRAMS += tests/reader/programs/allocate
tests_reader_programs_allocate_CFLAGS = $(AM_CFLAGS) -g -finstrument-functions
tests_reader_programs_allocate_LDFLAGS = $(NO_WRAPPER)

if HAVE_LTTNG_UST
check_PROGRAMS += tests/reader/programs/lttng-kinds
endif
tests_reader_programs_lttng_kinds_SOURCES = tests/reader/programs/lttng-kinds.c \
	tests/reader/programs/lttng-provider.h
tests_reader_programs_lttng_kinds_CPPFLAGS = $(AM_CPPFLAGS) $(LTTNG_UST_CFLAGS)
tests_reader_programs_lttng_kinds_LDADD = $(LTTNG_UST_LIBS)
tests_reader_programs_lttng_kinds_LDFLAGS = $(NO_WRAPPER)
