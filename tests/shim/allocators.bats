#!/usr/bin/env bats
# Programs that bring another allocator, or a sanitizer.
# shellcheck disable=SC2154 # bats sets $output and $stderr.

load shim

# assert_allocator_works LIBRARY: linked in, and preloaded.
assert_allocator_works() {
	need_library "$1"
	compile linked faulty.c -Wl,--no-as-needed "$LIBRARY"
	record --stacks -- ./linked none
	assert_marks 3
	compile plain faulty.c
	LD_PRELOAD=$LIBRARY record -- ./plain none
	assert_marks 3
}

assert_operators_are_seen() {
	local binding

	need_library "$1"
	for binding in lazy now; do
		compile program operators.cpp -std=c++17 "-Wl,--no-as-needed,-z,$binding" "$LIBRARY"
		record -e @memory -- ./program
		assert_equal "$output" caught
		read_trace
		assert_lacks "$stderr" 'cannot be traced'
		read_json
		# Each of the eight blocks is freed by the next event that names it.
		assert_equal "$(jq -r 'select(.fields.size == 4242 or .fields.size == 4288 or .name == "libc:free")
			| "\(.name) \(.fields.ptr)"' json |
			awk '$1 != "libc:free" { made++; last = $2; next } $2 == last { freed++; last = "" }
				END { print made, freed }')" '8 8'
	done
}

# sanitized COMPILER SANITIZER: builds ./program, or skips where that cannot run untraced.
sanitized() {
	need_command "$1"
	"$1" -D_GNU_SOURCE -pthread -fno-builtin "-fsanitize=$2" -o program "$INPUTS/faulty.c" ||
		skip "$1 lacks that sanitizer"
	./program none || skip "the sanitizer does not work here"
}

assert_fault_is_found() {
	record_status "$2" -- ./program "$1"
	assert_contains "$stderr" "$3"
	read_trace
}

@test "jemalloc starts under the shim, and its blocks are recorded" {
	assert_allocator_works libjemalloc.so.2
}

@test "tcmalloc starts under the shim, and its blocks are recorded" {
	assert_allocator_works libtcmalloc_minimal.so.4
}

@test "C++ new and delete are recorded with libc's allocator" {
	assert_operators_are_seen libc.so.6
}

@test "C++ new and delete are recorded with jemalloc" {
	assert_operators_are_seen libjemalloc.so.2
}

@test "C++ new and delete are recorded with tcmalloc" {
	assert_operators_are_seen libtcmalloc_minimal.so.4
}

@test "gcc's AddressSanitizer passes a correct program and finds an overflow" {
	sanitized gcc address
	record --stacks -- ./program none
	assert_marks 3
	assert_fault_is_found overflow 1 heap-buffer-overflow
}

@test "gcc's ThreadSanitizer passes a correct program and finds a race" {
	sanitized gcc thread
	record --stacks -- ./program none
	assert_marks 3
	assert_fault_is_found race 66 'data race'
}

@test "clang's AddressSanitizer works, and its built-in allocator is named" {
	sanitized clang address
	record --stacks -- ./program none
	assert_contains "$stderr" 'has an allocator built in'
	assert_fault_is_found overflow 1 heap-buffer-overflow
}

@test "clang's ThreadSanitizer passes a correct program and finds a race" {
	sanitized clang thread
	record --stacks -- ./program none
	assert_fault_is_found race 66 'data race'
}

@test "a sanitizer keeps its own new and delete, and record says so" {
	sanitized gcc address
	compile program operators.cpp -std=c++17 -fsanitize=address
	# AddressSanitizer ends the program at the new that is too large.
	record_status 1 -- ./program
	assert_contains "$stderr" 'gets C++ new and delete straight from its allocator'
}
