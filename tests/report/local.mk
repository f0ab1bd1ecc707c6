BATS_TESTS += \
	tests/report/baseline.bats \
	tests/report/command.bats \
	tests/report/debug-data.bats \
	tests/report/descriptors.bats \
	tests/report/exports.bats \
	tests/report/failures.bats \
	tests/report/files.bats \
	tests/report/gate.bats \
	tests/report/growth.bats \
	tests/report/heap.bats \
	tests/report/locks.bats \
	tests/report/lost.bats \
	tests/report/lttng.bats \
	tests/report/otlp.bats \
	tests/report/real-programs.bats \
	tests/report/requests.bats \
	tests/report/spans.bats \
	tests/report/suppress.bats \
	tests/report/symbols.bats \
	tests/report/system-calls.bats \
	tests/report/time.bats
UNIT_TESTS += tests/report/fd-table-test tests/report/match-test tests/report/series-test \
	tests/report/scan-test tests/report/structures-test tests/report/suppress-test
EXTRA_DIST += \
	tests/report/debug-server.py \
	tests/report/otlp-schema.cjs \
	tests/report/perfetto.proto \
	tests/report/programs \
	tests/report/report.bash \
	tests/report/slices.awk

tests_report_fd_table_test_SOURCES = tests/report/fd-table-test.c
tests_report_fd_table_test_LDADD = $(READING_LIBS) $(CMOCKA_LIBS)
tests_report_match_test_SOURCES = tests/report/match-test.c
tests_report_match_test_LDADD = $(READING_LIBS) $(CMOCKA_LIBS)
tests_report_scan_test_SOURCES = tests/report/scan-test.c
tests_report_scan_test_LDADD = tools/libscan.a $(ATTACH_LIBS) $(READING_LIBS) $(ELF_LIBS) $(CMOCKA_LIBS)
tests_report_series_test_SOURCES = tests/report/series-test.c
tests_report_series_test_LDADD = $(READING_LIBS) $(CMOCKA_LIBS)
tests_report_structures_test_SOURCES = tests/report/structures-test.c
tests_report_structures_test_LDADD = $(READING_LIBS) $(CMOCKA_LIBS)
tests_report_suppress_test_SOURCES = tests/report/suppress-test.c
tests_report_suppress_test_LDADD = $(READING_LIBS) $(CMOCKA_LIBS)
