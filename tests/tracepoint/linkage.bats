#!/usr/bin/env bats
# Inline functions, templates and lambdas, however they are compiled and linked.

load tracepoint

COLLECT=(-ffunction-sections -fdata-sections '-Wl,--gc-sections')

expect_unit() {
	echo "t:in_inline_begin { unit = ( \"$1\" : container = $2 ) }"
	echo 't:in_inline_end { }'
	echo "t:in_static { unit = $2 }"
	echo "t:clash { $3 }"
}

expect_box() {
	[[ ${COMPILER[1]} == *++* ]] || return 0
	echo "t:in_template_begin { value = $1, limit = ( \"own\" : container = $2 ) }"
	echo "t:in_lambda { value = $1, extra = $2 }"
	echo 't:in_template_end { }'
}

expected_events() {
	echo 't:constructor { }'
	expect_unit main 1 'value = 1'
	expect_box -1 3
	expect_box -2 4
	expect_unit other 2 'value = "two", more = 2.5'
	expect_box -3 3
	expect_box '"text"' 3
	echo 't:destructor { }'
}

assert_works() {
	trace_program
	diff -u <(expected_events) <(own_events)
	"$LTTCTF" list program >listed
	assert_contains "$(grep -A1 '^t:in_static ' listed)" 'linkage.h:14'
}

# link_together [FLAG]...
link_together() {
	"${COMPILER[@]}" "${STRICT[@]}" -o program "$INPUTS"/linkage-{main,other}.c -x none "$@"
	assert_works
}

check_every_way() {
	use "$1" "$2"
	link_together -O0 "${SHARED_RUNTIME[@]}"
	link_together -O2 -static "${COLLECT[@]}" "$STATIC_RUNTIME"
	assert_lacks "$(<listed)" never_called
	# With a runtime of its own, which hands its sites to the shim's.
	link_together -O2 -flto "${COLLECT[@]}" "$STATIC_RUNTIME"
	compile libother.so linkage-other.c -O2 -shared -fPIC "${COLLECT[@]}" "${SHARED_RUNTIME[@]}"
	build linkage-main.c -Os -no-pie -L. "-Wl,-rpath,$PWD" -lother
	assert_works
}

@test "gcc C11 tracepoints work in executables, shared objects, static links and with LTO" {
	check_every_way gcc c11
}

@test "gcc C++11 tracepoints work in executables, shared objects, static links and with LTO" {
	check_every_way gcc c++11
}

@test "gcc C++20 tracepoints work in executables, shared objects, static links and with LTO" {
	check_every_way gcc c++20
}

@test "clang C11 tracepoints work in executables, shared objects, static links and with LTO" {
	check_every_way clang c11
}

@test "clang C++11 tracepoints work in executables, shared objects, static links and with LTO" {
	check_every_way clang c++11
}

@test "clang C++20 tracepoints work in executables, shared objects, static links and with LTO" {
	check_every_way clang c++20
}

@test "LTTCTF_DISABLE leaves nothing to link and nothing in the file" {
	for choice in 'gcc c11' 'clang c++11'; do
		# shellcheck disable=SC2086 # two words
		use $choice
		compile program types.c -O0 -DLTTCTF_DISABLE
		./program
		assert_lacks "$(readelf --wide --sections --symbols program)" lttctf
	done
}
