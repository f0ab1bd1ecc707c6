#!/usr/bin/env bats
# Spans, levels and printf, and tracepoints in awkward places.
# shellcheck disable=SC2154 # bats sets $stderr.

load tracepoint

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	use gcc c11
	compile edges edges.c -O2 "${SHARED_RUNTIME[@]}"
}

# trace_case CASE [PATTERN]
trace_case() {
	record -e "${2:-t:*}" -- "$BATS_FILE_TMPDIR/edges" "$1"
	read_lossy_trace
}

@test "arguments are evaluated once and in order when on, never when off, and errno is kept" {
	trace_case evaluation
	assert_equal "$output" '6 1 1 0'
	assert_events 't:on { a = 1, b = 0x2, s = { c = 3 }, d_length = 2, d = "te", e = 6 }'
	assert_equal "$("$BATS_FILE_TMPDIR/edges" evaluation)" '0 1 0 0'
}

@test "a span ends on return, goto and break" {
	local inner=('t:inner_begin { }' 't:inner_end { }') out=('t:out { }' 't:outer_end { }')

	trace_case spans
	assert_events 't:outer_begin { way = 0 }' "${inner[@]}" 't:outer_end { }' \
		't:outer_begin { way = 1 }' "${inner[@]}" "${out[@]}" \
		't:outer_begin { way = 2 }' "${inner[@]}" "${inner[@]}" "${out[@]}"
}

@test "a span's name selects both its halves" {
	trace_case spans t:outer
	assert_equal "$(count ' t:outer_begin: ') $(count ' t:outer_end: ') $(count ' t:')" '3 3 6'
}

@test "a span ends in the sessions that took its beginning, and in no others" {
	use gcc gnu11
	compile program span-sessions.c -Wno-pedantic "-I$SOURCE" "$STATIC_RUNTIME"
	run -0 ./program
	assert_equal "$output" $'joined: 2 0\ndisabled: 2 2\nreplaced: 0 2\nhalves: 1 0'
}

@test "C++ strings, temporaries and scoped enumerations are recorded, and exceptions end spans" {
	for choice in 'gcc c++11' 'clang c++20'; do
		# shellcheck disable=SC2086 # two words
		use $choice
		build cxx.cpp -O1
		trace_program
		diff -u "$INPUTS/cxx.expected" <(own_events)
	done
}

@test "the standard library's classes and a program's own are fields, with no header of theirs" {
	local choice

	for choice in 'gcc c++17 -O0' 'clang c++20 -O2 -DLTTCTF_PORTABLE_SITES'; do
		# shellcheck disable=SC2086 # several words
		set -- $choice
		use "$1" "$2"
		build classes.cpp "${@:3}"
		trace_program
		diff -u "$INPUTS/classes.expected" <(own_json_events)
	done
	assert_contains "$(fields_of t:lists)" 'vector_length = 2, vector = [ [0] = -1, [1] = 2 ]'
	run -0 g++ -M "-I$SOURCE/include" -x c++ "$SOURCE/include/lttctf/tracepoint.h"
	[[ ! $output =~ /(atomic|chrono|memory|optional|string|vector)[[:space:]] ]]
}

@test "babeltrace2 names each level" {
	trace_case levels
	read_trace --fields loglevel
	assert_equal "$(sed -n 's/.* TRACE_\([A-Z]*\) .* t:level: .*/\1/p' events | xargs)" \
		'EMERG ALERT CRIT ERR WARNING NOTICE INFO DEBUG DEBUG'
}

@test "a printf message is whole, marked as failed, or counted as lost" {
	trace_case formats lttctf:printf
	assert_equal "$output" 1
	assert_equal "$(fields_of lttctf:printf)" \
		"$(printf '{ msg = "%s" }\n' plain "$(printf %0511d 7)" "$(printf %0512d 7)" \
			'[cannot format] bad %ls')"
	assert_equal "$(discarded)" 1
}

@test "nothing is read beyond a char array that has no terminator" {
	trace_case unterminated
	assert_events 't:last { array = "xxx", text_length = 3, text = "xxx" }'
}

@test "a flexible member or an array of variable length is read up to its terminator" {
	for compiler in gcc clang; do
		use $compiler c11
		build edges.c -O0
		trace_program flexible
		assert_events 't:flexible { standard = "member", zero = "member", one = "member", variable = "varies", constant = "ab" }'
	done
}

@test "an event over the limit, or with a negative count, is counted as lost and explained" {
	trace_case sizes
	assert_events "t:large { text = \"$(printf %100000s '' | tr ' ' x)\" }" 't:after { }'
	assert_equal "$(discarded) $(closing_count lost)" '5 5'
	assert_contains "$stderr" 'must fit in 128 KiB'
}

@test "such events are neither cut nor read once the ring has gone round" {
	record --on-full wait -e 't:*' -- "$BATS_FILE_TMPDIR/edges" sizes_in_a_used_ring
	read_lossy_trace
	assert_equal "$(count ' t:filler: ') $(count ' t:too_large: ') $(discarded)" '120 0 240'
}

@test "a filter reads nothing from a list with a negative count" {
	for filter in 'text == "xxx"' 'names[0] == "xxx"'; do
		record -e 't:*' --filter "$filter" -- "$BATS_FILE_TMPDIR/edges" negative_counts
		read_trace
		assert_events 't:lists { text_length = 3, text = "xxx", names_length = 1, names = [ [0] = "xxx" ] }'
	done
}

@test "a string that changes while it is copied shifts no other field" {
	trace_case changing
	assert_equal "$(count '"a{20,40}", texts = . .0. = "a*", .1. = "a*" ., after = 12345 .$')" 50000
}

@test "spans in signal handlers and the spans that they interrupt are all recorded" {
	local turns signals

	trace_case handlers
	read -r turns signals <<<"$output"
	assert_equal "$(count ' t:work_begin: .*"main"') $(count ' t:work_end: ')" "$turns $turns"
	assert_equal "$(count ' t:handler_begin: .*"SIGALRM".*"signal"') $(count ' t:handler_end: ')" \
		"$signals $signals"
}

@test "modules that give one event different fields come and go while a thread emits" {
	use gcc c11
	compile even.so plugin.c -shared -fPIC "${SHARED_RUNTIME[@]}"
	compile odd.so plugin.c -shared -fPIC -DODD "${SHARED_RUNTIME[@]}"
	trace_case unloading
	assert_equal "$(count ' t:busy: ')" "$output"
	assert_equal "$(count 'kind = "odd"') $(count 'kind = . "even"') $(count ' t:plugin_end: ')" \
		'50 50 100'
}
