BATS_TESTS += tests/usdt/macro.bats tests/usdt/patching.bats tests/usdt/uprobes.bats
UNIT_TESTS += tests/usdt/notes-test
EXTRA_DIST += tests/usdt/usdt.bash tests/usdt/programs

tests_usdt_notes_test_SOURCES = tests/usdt/notes-test.c
tests_usdt_notes_test_LDADD = liblttctf/libshared.la $(CMOCKA_LIBS)
