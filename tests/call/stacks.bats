#!/usr/bin/env bats
# Stacks that pass through a traced function.

load call

THROUGH='int through(void *function, int value)'

setup() {
	enter_test_folder
	echo 'int through(int (*function)(int), int value) { return function(value) + 1; }' |
		cc -g -shared -fPIC -x c - -o libthrough.so
	compile program uses-libffi.c -g -fno-builtin -lthrough -lffi
}

# stacks_of PATTERN: the frames of each event that print shows so.
stacks_of() {
	"$LTTCTF" print trace | sed -n "/$1/s/.* at //p"
}

@test "--call adds no frame to a stack, and takes none of the program's own calls of libffi" {
	record --stacks -e libc:malloc -- ./program
	untraced=$(stacks_of 'size=[123]00[123]')
	assert_equal "$(wc -l <<<"$untraced") $(grep -c ffi_call <<<"$untraced")" '3 1'
	record --stacks -e libc:malloc -e 'call:*' --call "$THROUGH" -- ./program
	assert_equal "$(stacks_of 'size=[123]00[123]')" "$untraced"
}

@test "the stack of a traced call starts at its caller" {
	record --stacks -e 'call:*' --call "$THROUGH" -- ./program
	assert_matches "$(stacks_of 'value=3003')" '^main uses-libffi.c:[0-9]+$'
}
