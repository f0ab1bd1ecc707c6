BATS_TESTS += tests/call/binding.bats tests/call/option.bats tests/call/stacks.bats \
	tests/call/debug-data.bats tests/call/values.bats
UNIT_TESTS += tests/call/prototype-test tests/call/prototype-property-test
EXTRA_DIST += tests/call/call.bash tests/call/programs

CALL_UNIT_LIBS = tools/ctl/call/libcall.a tools/libcommon.a liblttctf/libshared.la $(CMOCKA_LIBS)
tests_call_prototype_test_SOURCES = tests/call/prototype-test.c tests/call/describe.h
tests_call_prototype_test_LDADD = $(CALL_UNIT_LIBS)
tests_call_prototype_property_test_SOURCES = tests/call/prototype-property-test.c tests/call/describe.h
tests_call_prototype_property_test_LDADD = $(CALL_UNIT_LIBS)
