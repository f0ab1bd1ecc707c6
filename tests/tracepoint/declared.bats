#!/usr/bin/env bats
# Events that are declared at run time.

load tracepoint

@test "declared events and spans are recorded, and bad calls are refused with their cause" {
	use gcc c11
	build declared.c -Wno-missing-field-initializers
	trace_program
	assert_equal "$output" ''
	assert_events 't:declared { small = -128, text = "text" }' \
		't:job_begin { ratio = 0.5 }' 't:job_end { }'
}

@test "events of random types and values read back exactly" {
	need_command python3
	record -e 't:*' -- python3 "$SOURCE/tests/tracepoint/random-events.py" \
		"$BUILD/.libs/liblttctf.so" "${SEED:-1}"
	read_trace
	(($(wc -l <expected) > 2000))
	diff expected <(own_events) | head
	cmp expected <(own_events)
	cmp expected.json <(own_json_events)
}

@test "with LTTCTF_DISABLE the functions need no library" {
	for standard in c11 c++11; do
		use clang $standard
		printf '%s\n' '#include <lttctf/lttctf.h>' \
			'int main(void) { struct lttctf_tracepoint *t;' \
			'return lttctf_declare(&t, "a:b", 7, 0, 0) + lttctf_enabled(t); }' >main.c
		"${COMPILER[@]}" "${STRICT[@]}" -DLTTCTF_DISABLE main.c -o program
		./program
	done
}
