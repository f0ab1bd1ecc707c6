UNIT_TESTS += tests/syscalls/table-test

tests_syscalls_table_test_LDADD = liblttctf/libsyscalls.la liblttctf/libshared.la $(CMOCKA_LIBS)
