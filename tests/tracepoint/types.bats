#!/usr/bin/env bats
# Every type reads back with its exact value.
# shellcheck disable=SC2154 # bats sets $stderr.

load tracepoint

assert_types_read_back() {
	record -e 't:*,unix:*,lttctf:printf' -- ./program
	read_trace
	diff -u "$INPUTS/types.expected" <(own_events)
	diff -u "$INPUTS/types.json-expected" <(own_json_events)
}

# check_types COMPILER STANDARD [FLAG]...
check_types() {
	use "$1" "$2"
	build types.c "${@:3}"
	assert_types_read_back
}

@test "every type reads back from gcc C11" {
	check_types gcc c11 -Wconversion -Wdeclaration-after-statement -Wdouble-promotion -Wvla
}

@test "every type reads back from gcc C++11, unoptimised" {
	check_types gcc c++11 -O0
}

@test "every type reads back from gcc C++20 with LTO" {
	check_types gcc c++20 -flto -Wconversion -Wsign-conversion
}

@test "every type reads back from clang C11, unoptimised" {
	check_types clang c11 -O0
}

@test "every type reads back from clang C++11" {
	check_types clang c++11
}

@test "every type reads back from clang C++20" {
	check_types clang c++20
}

@test "every type reads back from the sites of other architectures" {
	check_types gcc c11 -DLTTCTF_PORTABLE_SITES -O0
	check_types clang c++11 -DLTTCTF_PORTABLE_SITES -O0
}

@test "an enumeration may have 128 labels" {
	printf '#include <lttctf/tracepoint.h>\nint main(void) { TRACEPOINT(t, e, %s); }\n' \
		"LTTCTF_ENUM(e, 128 $(seq 128 | sed 's/.*/, (label_&, &)/' | tr -d '\n'))" >main.c
	use clang c11
	"${COMPILER[@]}" "${STRICT[@]}" main.c -o program "${SHARED_RUNTIME[@]}"
	trace_program
	assert_events 't:e { e = ( "label_128" : container = 128 ) }'
}

@test "every type reads back from CTF 2, in babeltrace2 2.1 too" {
	load ../reader/reader
	need_bt2_for_ctf2
	use gcc c11
	build types.c
	record --ctf 2 -e 't:*,unix:*,lttctf:printf' -- ./program
	SLACK_NS=1000 compare same trace
	assert_equal "$stderr" ''
	mv trace new
	"$LTTCTF" convert new -o trace
	# That variant contains another, so its tag is unsigned.
	diff -u <(sed '/^t:variant {"value_tag"/s/:-1,/:4294967295,/' "$INPUTS/types.json-expected") <(own_json_events)
}
