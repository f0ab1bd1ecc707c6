#!/usr/bin/env bats
# What a call's events hold.

load call

@test "values of every kind reach the function, the caller and the trace" {
	with_sample values.c -O2
	trace_calls "@$INPUTS/sample.h" ./program
	assert_fields swap_errno_begin 'arg1 = 18'
	assert_fields swap_errno_end 'ret = 33'
	assert_fields narrow_begin 'a = -128, b = 255, c = -32768, d = 65535, e = 1, f = -2'
	assert_fields narrow_end 'ret = 125'
	assert_fields wide_begin \
		'a = -9223372036854775808, b = 18446744073709551615, c = -1, d = 4294967295'
	assert_fields wide_end 'ret = 9223372041149743101'
	assert_fields halve_begin 'x = -2.5'
	assert_fields halve_end 'ret = -1.25'
	assert_fields spill_begin "a = 1, b = 2.5, c = 3, d = 4.5, e = 5, f = 6.5, g = 7, h = 8.5, \
i = 9, j = 10.5, k = 11, l = 12.5, m = -13, n = 14.5, o = 15, p = 16.5, q = 17.25, r = \"A\""
	assert_fields spill_end 'ret = 196.25'
	assert_matches "$(fields_of call:fill_begin)" '^\{ buffer = 0x[0-9A-F]+ \}$'
	assert_fields fill_end 'ret = "full"'
	assert_matches "$(fields_of call:call_back_begin)" '^\{ callback = 0x[0-9A-F]+ \}$'
	assert_equal "$(fields_of call:call_back_end)" '{ }'
}

@test "a string may be null, unreadable or very long" {
	with_sample values.c
	trace_calls 'const char *echo(const char *text)' ./program
	assert_equal "$(fields_of call:echo_begin | LC_ALL=C sort)" "$(printf '{ text = "%s" }\n' \
		'(bad address)' '(null)' café "$(head -c 16384 /dev/zero | tr '\0' x)...(cut)")"
	assert_equal "$(count 'echo_end.*bad address')" 1
}

@test "a prototype that is too narrow or stops short does not change the call" {
	with_sample values.c
	trace_calls 'void wide(char a); int fill()' ./program
	assert_fields wide_begin 'a = 0'
}

@test "an exception and a cancellation each end the span" {
	with_sample unwind.cpp
	trace_calls "@$INPUTS/sample.h" ./program cancel
	assert_equal "$output" $'caught 7\ncancelled'
	assert_equal "$(count call_back_begin)" 2
	assert_fields call_back_end 'unwound = 1' 'unwound = 1'
}

@test "an exception from a statically linked unwinder ends the span" {
	with_sample unwind.cpp -static-libgcc -static-libstdc++
	trace_calls "@$INPUTS/sample.h" ./program
	assert_fields call_back_end 'unwound = 1'
}

@test "every call in every thread of a parent and its child is recorded" {
	with_sample family.c
	trace_calls "$ADD" sh -c './program; true'
	assert_equal "$(count call:add_begin) $(count call:add_end)" '8000 8000'
	assert_equal "$(count 'add_end.*ret = 1000 ')" 8
}

@test "loading libffi adds nothing to the program's own events" {
	local without

	with_sample values.c
	record -e '@memory,@files,@locks' -- ./program
	read_trace
	without=$(grep -aoE 'libc:\w+' events)
	record -e '@memory,@files,@locks,call:*' --call 'int fill()' -- ./program
	read_trace
	assert_equal "$(grep -aoE 'libc:\w+' events)" "$without"
}
