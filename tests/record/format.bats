#!/usr/bin/env bats
# The trace on disk: packets, event headers, metadata and names.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load record

# number_at FILE OFFSET BYTES
number_at() {
	od -An -tu"$3" -j"$2" -N"$3" "$1" | tr -d ' '
}

# The metadata's text without its white space.
metadata() {
	cat trace/*/metadata | tr -d ' \t\n'
}

@test "a packet starts with the magic number, the trace's UUID and the stream's id" {
	record -e 'test:*' -- "$WORKLOAD" together=2
	for stream in trace/*/stream_{0,1}; do
		assert_equal "$(number_at "$stream" 0 4)" $((0xc1fc1fc1))
		assert_contains "$(metadata | tr -d -)" \
			"uuid=\"$(od -An -tx1 -j4 -N16 "$stream" | tr -d ' ')\""
		assert_equal "$(number_at "$stream" 20 4)" 0
	done
}

@test "a packet's context has its sizes, times, losses, number and thread" {
	record -e 'test:*' -- "$WORKLOAD" name=chosen mark=pid emit=1
	for field in content_size packet_size timestamp_begin timestamp_end events_discarded \
		packet_seq_num; do
		assert_contains "$(metadata)" "$field;"
	done
	read_trace
	assert_equal "$(count "test:count: . tid = $(<pid), thread_name = \"chosen\" ")" 1
}

@test "the metadata names the clock, the host, the program and its pid" {
	record -e 'test:*' -- "$WORKLOAD" mark=pid emit=1
	assert_equal "$(head -n 1 trace/*/metadata)" '/* CTF 1.8 */'
	assert_matches "$(metadata)" 'clock\{[^}]*freq=[1-9][0-9]+;[^}]*offset_s=[1-9][0-9]+;'
	assert_matches "$(metadata)" 'clock\{[^}]*absolute=true;'
	assert_contains "$(metadata)" "hostname=\"$(uname -n)\";procname=\"workload\";vpid=$(<pid);"
}

@test "processes share a clock, and no two share a UUID" {
	record -e 'test:*' -- "$WORKLOAD" emit=1 fork=1 fork=1
	assert_equal "$(grep -hE 'freq|offset' trace/*/metadata | sort | uniq -c | awk '{ print $1 }' |
		sort -u)" 3
	assert_equal "$(grep -hm1 'uuid = ' trace/*/metadata | sort -u | wc -l)" 3
}

@test "an event takes four bytes more than its fields" {
	record -e 'test:*' -- "$WORKLOAD" emit=100000
	# Its fields take 20, and packets add a little.
	assert_equal "$(($(cat trace/*/stream_0 | wc -c) / 100000))" 24
}

@test "babeltrace 1.5 reads compact and extended headers, and reports losses" {
	need_command babeltrace
	record -e 'test:*,kind:*' -- "$WORKLOAD" emit=5 sleep=150 emit=5 kinds=600 in-turn=3 fork=2
	babeltrace trace >events 2>warnings
	assert_equal "$(<warnings)" ''
	assert_equal "$(verified_events)" '15 events, 0 skipped, up to 9'
	assert_equal "$(count 'kind:k([0-9]+): .* kind = \1,')" 30000
	record -e 'test:*' -- "$WORKLOAD" emit=1 text=200000 text=200000 emit=1
	babeltrace trace >events 2>warnings
	assert_contains "$(<warnings)" 'discarded 2 events'
}

AWKWARD_NAMES=($'a"; }; b\\' $'\e[2J\a\n\r' '-rf $(x) *' '..x' $'\xff\xc2\x9b' '%s%n*' 'größe')

@test "a program's name stays text in metadata, file names and messages" {
	for name in "${AWKWARD_NAMES[@]}" "$(printf %0255d 0)"; do
		cp "$WORKLOAD" "./$name"
		record_status 137 -e 'test:*' -- "./$name" emit=1 text=200000 raise=9
		assert_accounted 2
		assert_equal "${#stderr_lines[@]}" 3
		assert_equal "$(printf %s "${stderr_lines[@]//größe/}" | tr -d ' -~')" ''
		assert_matches "$(ls -A -I .recording trace)" '^([A-Za-z0-9_][A-Za-z0-9_.+-]*|größe)-[0-9]+$'
		assert_equal "$("$LTTCTF" print trace 2>&1 | sed s/größe//g | tr -d ' -~\n')" ''
		if command -v babeltrace >/dev/null; then
			assert_equal "$(babeltrace trace 2>warnings | grep -ac test:count)" 1
		fi
	done
}

@test "quotes and backslashes in a program's name read back as they were" {
	cp "$WORKLOAD" "${AWKWARD_NAMES[0]}"
	record -e 'test:*' -- "./${AWKWARD_NAMES[0]}" emit=1
	assert_contains "$(babeltrace2 trace -c sink.text.details)" "procname: ${AWKWARD_NAMES[0]}"$'\n'
}

@test "a thread's name stays text" {
	local steps=()

	for name in "${AWKWARD_NAMES[@]}" 123456789012345; do
		steps+=("name=$name" emit=1)
	done
	record -e 'test:*' -- "$WORKLOAD" "${steps[@]}"
	read_trace
	assert_equal "$(verified_events)" '8 events, 0 skipped, up to 7'
	assert_equal "$(count 'thread_name = "(123456789012345|größe|%s%n\*)"')" 3
	assert_equal "$("$LTTCTF" print trace | sed s/größe//g | tr -d ' -~\n')" ''
	assert_equal "$("$LTTCTF" print --json -e test:count trace | jq .fields.serial | wc -l)" 8
}

@test "the output's name stays text in the closing line" {
	run -0 "$LTTCTF" record -o $'-a\e[2J\'b' -- true
	assert_equal "$(tr -d ' -~' <<<"$output")" ''
	eval "\"\$LTTCTF\" ${output##*next: lttctf }"
}
