BATS_TESTS += tests/syscalls/names.bats tests/syscalls/rewrite.bats tests/syscalls/unharmed.bats
UNIT_TESTS += tests/syscalls/table-test
EXTRA_DIST += \
	tests/syscalls/programs \
	tests/syscalls/rewrite.bash \
	tests/syscalls/same-calls.py

tests_syscalls_table_test_LDADD = liblttctf/libsyscalls.la liblttctf/libshared.la $(CMOCKA_LIBS)

BATS_TESTS += tests/syscalls/outside.bats tests/syscalls/outside-running.bats
EXTRA_DIST += tests/syscalls/outside.bash
