UNIT_TESTS += \
	tests/unit/glob-test \
	tests/unit/packet-test \
	tests/unit/parsers-test \
	tests/unit/process-table-test \
	tests/unit/quote-test \
	tests/unit/ring-test \
	tests/unit/rules-test \
	tests/unit/settings-test \
	tests/unit/task-test
BATS_TESTS += tests/unit/layers.bats tests/unit/summarize.bats
EXTRA_DIST += tests/unit/unit.h

tests_unit_glob_test_LDADD = $(UNIT_LIBS)
tests_unit_packet_test_LDADD = $(UNIT_LIBS)
tests_unit_parsers_test_LDADD = $(UNIT_LIBS)
tests_unit_process_table_test_LDADD = $(UNIT_LIBS)
tests_unit_quote_test_LDADD = $(UNIT_LIBS)
tests_unit_rules_test_LDADD = $(UNIT_LIBS)
tests_unit_settings_test_LDADD = $(UNIT_LIBS)
tests_unit_task_test_LDADD = $(UNIT_LIBS)

# The writer alone: the whole runtime would make a buffer file when it is loaded.
tests_unit_ring_test_SOURCES = tests/unit/ring-test.c tests/unit/ring-rig.c tests/unit/ring-rig.h \
	liblttctf/buffer/ring.c
tests_unit_ring_test_CFLAGS = $(AM_CFLAGS)
tests_unit_ring_test_LDADD = $(UNIT_LIBS)
