BATS_TESTS += \
	tests/shim/allocators.bats \
	tests/shim/calls.bats \
	tests/shim/data.bats \
	tests/shim/real-programs.bats \
	tests/shim/sampled-heap.bats \
	tests/shim/stacks.bats \
	tests/shim/survival.bats \
	tests/shim/systems.bats \
	tests/shim/tables.bats
UNIT_TESTS += tests/shim/address-test tests/shim/sampler-test
EXTRA_DIST += \
	tests/shim/calls.awk \
	tests/shim/file-bytes.py \
	tests/shim/programs \
	tests/shim/races.awk \
	tests/shim/shim.bash \
	tests/shim/untraced-imports.txt \
	tests/shim/unwrapped-since-2.28.txt

tests_shim_address_test_SOURCES = tests/shim/address-test.c preload/base/socket-address.c preload/base/safe-read.c
tests_shim_address_test_CFLAGS = $(AM_CFLAGS)
tests_shim_address_test_LDADD = liblttctf/libshared.la $(CMOCKA_LIBS)
tests_shim_sampler_test_SOURCES = tests/shim/sampler-test.c preload/event/sampled-blocks.c
tests_shim_sampler_test_CFLAGS = $(AM_CFLAGS)
tests_shim_sampler_test_LDADD = liblttctf/libshared.la $(CMOCKA_LIBS)
