#!/usr/bin/env bats
# Prototypes whose attributes change how values travel, so that --call would harm the program.
# shellcheck disable=SC2154 # bats sets $stderr.

load record

# assert_refused PROTOTYPE MESSAGE
assert_refused() {
	record_status 125 --call "$1" -- true
	assert_contains "$stderr" "$2"
}

@test "a number that an attribute makes a vector, or wider, is refused" {
	assert_refused 'typedef float v4 __attribute__((vector_size(16))); v4 f(void)' 'nor can vectors'
	assert_refused 'typedef __attribute__((__vector_size__(16))) char v; int f(v a)' 'nor can vectors'
	assert_refused 'typedef int big __attribute__((mode(TI))); big f(void)' '128-bit'
}

@test "another calling convention is refused" {
	assert_refused '__attribute__((ms_abi)) int f(int a)' 'f cannot be traced, since it has a calling'
	assert_refused 'int f(int a) __attribute__((nothrow, __ms_abi__));' 'f cannot be traced'
	assert_refused 'char *__attribute__((ms_abi)) f(int a)' 'f cannot be traced'
}

@test "a pointer to such a thing is an address like any other" {
	record -e 'call:*' --call 'typedef float v4 __attribute__((vector_size(16)))' \
		--call 'typedef int (*hook)(int) __attribute__((ms_abi))' \
		--call 'v4 *malloc(size_t TI); int atexit(hook __attribute__((ms_abi)) h)' -- "$WORKLOAD" malloc=4321
	assert_contains "$("$LTTCTF" print trace)" 'call:malloc(TI=4321) = 0x'
}
