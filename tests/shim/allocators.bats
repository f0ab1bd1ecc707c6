#!/usr/bin/env bats
# Programs that bring another allocator, or a sanitizer.
# shellcheck disable=SC2154 # bats sets $output and $stderr.

load ../attach/attach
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
		record -e @memory -- ./program "${@:2}"
		(($# > 1)) || assert_equal "$output" caught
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

# The program has printed the events that its calls should give, the first of which has a size of 4242.
assert_calls_match() {
	read_trace
	read_json -e libc:malloc,libc:realloc,libc:free
	assert_equal "$(jq -rs --argjson count "${#lines[@]}" '(map(.fields.size) | index(4242)) as $first |
		.[$first:$first + $count][] | [.name[5:], .fields.size, .fields.ptr, .fields.ret] | map(values) | join(" ")' json)" "$output"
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

@test "mimalloc starts under the shim, and its blocks are recorded" {
	assert_allocator_works libmimalloc.so.2
}

@test "C++ new and delete are recorded with mimalloc" {
	# Built as C, it aborts where new should throw.
	assert_operators_are_seen libmimalloc.so.2 without-failure
}

@test "each call of jemalloc's own functions is one event, however it is bound" {
	local flag

	need_library libjemalloc.so
	for flag in -Wl,-z,lazy -Wl,-z,now -fno-plt; do
		compile program own-functions.c -DJEMALLOC "$flag" "$LIBRARY"
		record -e @memory -- ./program
		assert_calls_match
	done
}

@test "jemalloc's functions are recorded under the prefix je_, and another prefix gets a notice" {
	local prefix name renames defines

	need_library libjemalloc_pic.a
	for prefix in je_ other_; do
		renames=() defines=()
		for name in malloc calloc realloc free aligned_alloc posix_memalign memalign valloc {m,r,x,d,sd}allocx; do
			renames+=("--redefine-sym=$name=$prefix$name")
			defines+=("-D$name=$prefix$name")
		done
		objcopy "${renames[@]}" "$LIBRARY" renamed.a
		cc -shared -o libjemalloc.so -u "${prefix}mallocx" renamed.a -lm
		compile program own-functions.c -DJEMALLOC "${defines[@]}" "$PWD/libjemalloc.so"
		record -e @memory -- ./program
		[[ $prefix != je_ ]] || assert_calls_match
	done
	assert_contains "$stderr" 'may call functions of its allocator that cannot be traced'
}

@test "each call of mimalloc's own functions is one event, and one that cannot be followed is named" {
	need_library libmimalloc.so
	compile program own-functions.c "$LIBRARY"
	record -e @memory -- ./program
	assert_calls_match
	assert_contains "$stderr" 'calls mi_heap_destroy of its allocator'
	run -0 "$LTTCTF" report leaks trace
	assert_contains "$output" 'this is partial: program calls mi_heap_destroy'
	record -e @memory --sample-bytes 1 -- ./program
	assert_calls_match
}

@test "an allocator's own functions are recorded by a session that starts later, and after an attach" {
	local launcher name

	need_ptrace
	for name in jemalloc mimalloc; do
		need_library "lib$name.so"
		compile program own-functions.c "-D${name^^}" "$LIBRARY"
		for launcher in run attach; do
			rm -rf trace
			"$LTTCTF" create later -o trace -e @memory
			if [[ $launcher == run ]]; then
				run -0 --separate-stderr "$LTTCTF" run -- ./program "'$LTTCTF' start"
			else
				run -0 --separate-stderr ./program "'$LTTCTF' start && '$LTTCTF' attach \$PPID"
			fi
			"$LTTCTF" shutdown
			assert_calls_match
		done
	done
}

@test "a program finds an allocator's function only where there is one, even in a plugin" {
	need_library libmimalloc.so.2
	compile program finds-allocator.c
	record -e @memory -- ./program
	assert_equal "$output" 'weak 0, dlsym 0'
	record -e @memory -- ./program "$LIBRARY"
	assert_equal "$output" 'weak 0, dlsym 1'
	assert_marks 1
	LD_PRELOAD=$LIBRARY record -e @memory -- ./program
	assert_equal "$output" 'weak 1, dlsym 1'
	assert_marks 2
}

@test "a report warns of an allocator that is linked statically, though it is hidden and stripped" {
	need_library libjemalloc_pic.a
	compile program own-functions.c -DJEMALLOC -s -Wl,--exclude-libs,ALL "$LIBRARY" -lm
	run -0 "$LTTCTF" report leaks -- ./program
	assert_contains "$output" 'this is partial: program has an allocator built in'
	run -0 "$LTTCTF" report leaks -- "$LTTCTF" --version
	assert_lacks "$output" 'built in'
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
