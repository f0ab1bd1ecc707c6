#!/usr/bin/env bats
# Full buffers: each event is stored, lost or overwritten, and the counts are exact.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load record

has_stored_over() {
	(($(checked '.events_by_name["test:count"] // 0' 2>/dev/null) + 0 > $1))
}

@test "by default the smallest buffer loses nothing" {
	record -e 'test:*' --buffer-size 4K -- "$WORKLOAD" each=5000 together=4
	assert_accounted 20000
	assert_equal "$(verified_events)" '20000 events, 0 skipped, up to 4999'
}

@test "discard keeps the oldest events and counts the rest" {
	with_stopped_daemon -e 'test:*' --on-full discard --buffer-size 64K -- \
		"$WORKLOAD" mark=ready await=go emit=50000
	assert_accounted 50000
	assert_equal "$overwritten" 0
	((stored > 1500 && stored < 1700))
	assert_equal "$(verified_events)" "$stored events, 0 skipped, up to $((stored - 1))"
	assert_matches "$stderr" 'events were lost in workload \(pid [0-9]+\); raise --buffer-size'
}

@test "overwrite keeps the newest events and counts the rest" {
	with_stopped_daemon -e 'test:*' --on-full overwrite --buffer-size 64K -- \
		"$WORKLOAD" mark=ready await=go emit=50000
	assert_accounted 50000
	assert_equal "$lost" 0
	((stored > 1100 && stored < 1700))
	assert_equal "$(verified_events)" "$stored events, $overwritten skipped, up to 49999"
}

@test "the counts are exact while writers race the daemon" {
	for policy in discard overwrite; do
		record -e 'test:*' --on-full "$policy" --buffer-size 8K -- \
			"$WORKLOAD" each=100000 together=4 in-turn=2
		assert_accounted 600000
	done
}

@test "--flight writes nothing until the program ends, then its latest events" {
	start_recording -e 'test:*' --flight --buffer-size 64K -- \
		"$WORKLOAD" emit=50000 sleep=300 mark=ready await=go raise=9
	assert_equal "$(ls trace)" ''
	touch go
	finish_recording 137
	assert_accounted 50000
	((stored > 1100 && stored < 1700))
	assert_equal "$(verified_events)" "$stored events, $overwritten skipped, up to 49999"
}

@test "babeltrace2 shows where events in the middle were overwritten" {
	start_recording -e 'test:*' --on-full overwrite --buffer-size 64K -- \
		"$WORKLOAD" emit=10 mark=ready await=go emit=50000
	eventually has_stored_over 9
	finish_with_stopped_daemon
	assert_accounted 50010
	assert_contains "$(<warnings)" 'discarded 1 packet'
}

@test "--flight keeps everything that fits, without a warning" {
	record -e 'test:*' --flight -- "$WORKLOAD" each=1000 together=3
	read_trace
	assert_equal "$(verified_events)" '3000 events, 0 skipped, up to 999'
}

@test "a stopped daemon holds the program up only for a while, and the loss is counted" {
	with_stopped_daemon -e 'test:*' --buffer-size 64K -- "$WORKLOAD" mark=ready await=go emit=50000
	assert_accounted 50000
	((lost > 0))
	assert_contains "$stderr" 'the daemon made no room in time'
}

@test "events are stored again once a stopped daemon goes on" {
	start_recording -e 'test:*' --on-full discard --buffer-size 64K -- \
		"$WORKLOAD" mark=ready await=go emit=50000 mark=full await=again emit=100
	stop_daemon
	touch go
	eventually test -s full
	kill -CONT "$DAEMON"
	eventually has_stored_over 1500
	touch again
	finish_recording 0
	assert_accounted 50100
	assert_equal "$(verified_events)" "$stored events, $lost skipped, up to 50099"
}

@test "an event of an eighth of the buffer is stored, whatever the buffer's size" {
	# A test:text event takes 32 bytes and its text.
	for size in 4096 7167 7168 8191 65536 131071 1048575; do
		local length=$(((size / 8 & ~7) - 32))

		record -e 'test:*' --buffer-size "$size" -- "$WORKLOAD" "text=$length"
		assert_equal "$size: $(closing_count lost)" "$size: 0"
		assert_equal "$("$LTTCTF" print --json -e test:text trace | jq '.fields.text | length')" \
			"$length"
	done
}

@test "an event over 128 KiB is counted as lost, and its neighbours are kept" {
	record -e 'test:*' -- "$WORKLOAD" emit=1 text=131040 text=131041 text=1000000 emit=1
	assert_accounted 5
	assert_equal "$lost" 2
	assert_equal "$(verified_events)" '2 events, 0 skipped, up to 1'
	assert_contains "$stderr" 'an event must fit in 128 KiB and in an eighth of --buffer-size'
}

@test "a loss is shown even if no event of the thread was stored" {
	record -e 'test:*' --buffer-size 4K -- "$WORKLOAD" text=2000
	assert_accounted 1
	assert_equal "$lost" 1
}

@test "the largest buffer is taken" {
	record -e 'test:*' --buffer-size 1G -- "$WORKLOAD" each=100 together=4
	assert_equal "$(verified)" '400 events, 0 skipped, up to 99'
}
