#!/usr/bin/env bats
# Every event reads back with its values, in order and at its time.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load record

@test "eight threads emit ten million events and every value reads back" {
	record -e 'test:*' -- "$WORKLOAD" each=1250000 together=8
	assert_equal "$(closing_count lost)" 0
	assert_equal "$(verified)" '10000000 events, 0 skipped, up to 1249999'
	rm -r trace
}

@test "babeltrace2 reads the same from eight threads" {
	record -e 'test:*' --buffer-size 64K -- "$WORKLOAD" each=10000 together=8
	read_trace
	assert_equal "$(verified_events)" '80000 events, 0 skipped, up to 9999'
}

@test "fifty kinds of event keep their names and values, also once they are frequent" {
	record -e 'kind:*' -- "$WORKLOAD" kinds=700
	read_trace
	awk 'BEGIN { for (n = 0; n < 35000; n++) print n % 50 + 10, n % 50 + 10, int(n / 50) }' >expected
	grep -F ' kind:k' events | awk -F 'kind:k|: [{]|kind = |, round = | [}]$' \
		'{ print $2, $(NF - 2), $(NF - 1) }' | cmp - expected
}

# assert_wall_clock_times COUNT READINGS: each test:clock event must lie between the readings of the
# wall clock around it. The margin allows for calibration on a busy machine, and is well under what
# a wrapped 27-bit timestamp would add.
assert_wall_clock_times() {
	local margin=10000000 time before after

	read_trace --clock-seconds
	sed -nE 's/^\[([0-9]+)\.([0-9]{9})\].* test:clock: .* before = ([0-9]+) .*/\1\2 \3/p' events |
		paste - <(echo "$2") >readings
	assert_equal "$(count test:clock)" "$1"
	while read -r time before after; do
		((before - margin <= time && time <= after + margin)) ||
			fail "$time is not between $before and $after"
	done <readings
}

# 2^27 ticks are 134 ms at 1 GHz and 27 ms at 5 GHz. With --flight the gaps lie within one packet.
GAPS=(clock sleep=20 clock sleep=45 clock sleep=70 clock sleep=140 clock clock sleep=300 clock)

@test "times are the wall clock's, across idle gaps beyond the compact timestamp" {
	record -e 'test:*' -- "$WORKLOAD" "${GAPS[@]}"
	assert_wall_clock_times 7 "$output"
	record -e 'test:*' --flight -- "$WORKLOAD" "${GAPS[@]}"
	assert_wall_clock_times 7 "$output"
}

@test "--clock monotonic counts nanoseconds, and gives the same times" {
	record -e 'test:*' --clock monotonic --flight -- "$WORKLOAD" "${GAPS[@]}"
	assert_wall_clock_times 7 "$output"
	grep -q 'freq = 1000000000;' trace/*/metadata
}

@test "--clock cycles uses the cycle counter, or says why not" {
	record -e 'test:*' --clock cycles -- "$WORKLOAD" clock
	assert_wall_clock_times 1 "$output"
	case $(cat /sys/devices/system/clocksource/clocksource0/current_clocksource) in
	tsc) assert_lacks "$stderr$(grep freq trace/*/metadata)" ' 1000000000;' ;;
	arch_sys_counter) assert_lacks "$stderr" monotonic ;;
	*) assert_contains "$stderr" '--clock monotonic was used' ;;
	esac
}

@test "a program killed by SIGKILL keeps its last event" {
	record_status 137 -e 'test:*' -- "$WORKLOAD" emit=12345 raise=9
	read_trace
	assert_equal "$(verified_events)" '12345 events, 0 skipped, up to 12344'
}

@test "a program killed in the middle of writing leaves no torn event and no gap" {
	start_recording -e 'test:*' --buffer-size 4K -- \
		"$WORKLOAD" emit=1000 mark=ready each=1000000000 together=4
	eventually compgen -G 'trace/*/stream_3'
	kill -KILL "$(<ready)"
	finish_recording 137
	assert_matches "$(verified)" '^[0-9]+ events, 0 skipped, up to [0-9]+$'
	assert_equal "$(checked '"\(.valid) \(.lost)"')" 'true 0'
}

is_stored() {
	[[ $(verified 2>/dev/null) == "$1" ]]
}

@test "the events of a thread that has gone quiet reach the disk while it runs" {
	start_recording -e 'test:*' -- "$WORKLOAD" emit=3 mark=ready await=go
	eventually is_stored '3 events, 0 skipped, up to 2'
	touch go
	finish_recording 0
}

@test "a signal handler's events and those that it interrupts are all kept" {
	record -e 'test:*' -- "$WORKLOAD" interrupt=500
	assert_matches "$(verified)" "^$output events, 0 skipped, up to [0-9]+\$"
	assert_equal "$(closing_count lost)" 0
	run -0 babeltrace2 trace -c sink.utils.dummy
	assert_equal "$output" ''
}

@test "a thread goes on recording after handlers leave by siglongjmp" {
	record -e 'test:*' -- "$WORKLOAD" jump=500 writer=9 emit=1000
	assert_equal "$(closing_count lost)" 0
	assert_matches "$(verified)" '^([0-9]+) events, [0-9]+ skipped, up to [0-9]+$'
	local abandoned=$((output + 1000 - BASH_REMATCH[1]))
	((abandoned >= 0 && abandoned <= 500))
	assert_equal "$("$LTTCTF" print --json --filter 'writer == 1' trace | wc -l)" 500
	assert_equal "$("$LTTCTF" print --json --filter 'writer == 9' trace | wc -l)" 1000
}
