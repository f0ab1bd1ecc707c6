#!/usr/bin/env bats
# A missing chunk, trace or stream is named, and so are events that are given twice.
# shellcheck disable=SC2016,SC2154 # The dollar signs are a command's, and bats sets $stderr.

load ../session/session

# flaws TRACE...: the messages of check, one a line.
flaws() {
	"$LTTCTF" check --json "$@" | jq -r '.flaws[].message'
}

# assert_named MESSAGE TRACE...: by check, by each report and by each export.
assert_named() {
	local name

	assert_equal "$(flaws "${@:2}")" "$1"
	ctl check "${@:2}"
	assert_contains "$output" "$1"
	for name in summary leaks memory growth files net locks latency calls; do
		ctl report "$name" "${@:2}"
		assert_contains "${lines[0]}" "$1"
		ctl report "$name" --json "${@:2}"
		assert_equal "$(jq .partial <<<"$output")" true
	done
	for name in html perfetto pprof folded jsonl csv; do
		run --separate-stderr "$LTTCTF" export -f "$name" -o exported "${@:2}"
		assert_contains "$stderr" "$1"
	done
}

make_chunks() {
	serve app
	begin
	for _ in 1 2 3 4; do
		tell app emit=5
		ctl rotate
	done
	tell app emit=5
	ctl destroy
}

@test "a missing chunk is named, be it the first, a middle one or the last" {
	make_chunks
	assert_equal "$(flaws trace)" ''
	assert_equal "$(flaws trace/chunk-00000[345]*)" 'chunks 1 to 2 of session "main" are missing'
	assert_equal "$(flaws trace/chunk-00000[12]*)" 'session "main" went on after chunk 2, and any later chunk is missing'
	rm -r trace/chunk-000003*
	assert_named 'chunk 3 of session "main" is missing' trace
	ctl convert trace -o merged --merge
	assert_equal "$(flaws merged)" 'chunk 3 of session "main" is missing'
}

@test "nothing is missing from a session that was idle, killed, stopped or cut by convert" {
	serve app
	begin
	tell app slow=1
	ctl rotate
	tell app emit=1
	eventually status_is .events 2
	kill_daemon
	tell app emit=1
	ctl rotate
	ctl stop
	assert_equal "$(flaws trace)" ''
	ctl destroy
	assert_equal "$(flaws trace)" ''
	ctl convert trace -o copy -e test:count
	assert_equal "$(flaws copy)" ''
}

@test "a missing stream is named, also after a pipe, in a copy and in a copy of that" {
	"$LTTCTF" record --pipe "'$LTTCTF' receive -o trace" -e 'test:*' -- "$WORKLOAD" each=5 together=2
	assert_equal "$(flaws trace)" ''
	stream=$(echo trace/*/stream_1)
	rm "$stream"
	assert_named "the stream $stream is missing" trace
	ctl convert trace -o copy
	ctl convert copy -o again
	assert_equal "$(flaws again)" "in the original of this copy, the stream $stream is missing"
}

@test "a stream that lost whole packets at its end is named, also after repair" {
	record -e 'test:*' --buffer-size 8K -- "$WORKLOAD" emit=1000
	stream=$(echo trace/*/stream_0)
	truncate -s -5 "$stream"
	ctl repair trace
	assert_matches "$(flaws trace)" "^[0-9]+ B of the stream $stream are missing$"
	truncate -s $(($(od -A n -j 56 -N 8 -t u8 "$stream") / 8)) "$stream"
	ctl check trace
	assert_contains "$output" "KiB of the stream $stream are missing"
}

@test "a missing process is named, unless the others are given one by one" {
	record -e 'test:*' -- "$WORKLOAD" emit=1 fork=1
	traces=(trace/*)
	rm -r "${traces[1]}"
	assert_equal "$(flaws trace)" "the trace of ${traces[1]#*/} is missing"
	assert_equal "$(flaws "${traces[0]}")" ''
}

@test "overlapping snapshots are named, with the number of events that they share" {
	serve app
	begin --flight
	tell app emit=10
	ctl snapshot -o first
	tell app emit=5
	ctl snapshot -o second
	assert_named "10 events are given twice, in $(echo first/*) and in $(echo second/*)" first second
	ctl snapshot -o third
	assert_equal "$("$LTTCTF" check --json first second third | jq '.events_by_name["test:count"] - .repeated_events')" 15
	ctl convert first second -o merged --merge
	assert_contains "$(flaws merged)" 'in the original of this copy, 10 events are given twice'
	ctl clear
	tell app emit=1
	ctl snapshot -o fourth
	assert_equal "$(flaws third fourth)" ''
}

@test "a copy is named however it was made, also without facts, and disjoint parts are not" {
	record -e 'test:*' -- "$WORKLOAD" emit=7 fork=3 slow=1
	repeated() { "$LTTCTF" check --json "$@" | jq .repeated_events; }
	cp -r trace copy
	ctl convert trace -o converted --compress gzip
	ctl convert trace -o merged --merge
	assert_equal "$(repeated trace copy) $(repeated trace converted) $(repeated trace trace)" '11 11 0'
	assert_equal "$(repeated merged trace)" 11
	ctl convert trace -o counts -e test:count
	ctl convert trace -o slow -e test:slow
	assert_equal "$(flaws counts slow)" ''
	find trace copy -name .recording -delete
	assert_equal "$(repeated trace copy)" 11
}

@test "a chunk that was shipped twice is named" {
	make_chunks
	cp -r trace/chunk-000002* trace/again
	assert_matches "$(flaws trace)" '^5 events are given twice'
}

@test "two sessions' traces of one process are named" {
	serve app
	ctl create other -o other -e 'test:*'
	ctl start
	begin
	tell app emit=1 sleep=10 emit=1
	ctl shutdown
	assert_contains "$(flaws trace other)" 'two sessions recorded one process at once'
}

@test "what recover writes to a new directory is known to be only the end" {
	serve app
	begin
	tell app emit=2
	eventually status_is .events 2
	kill_daemon
	tell app emit=1
	ctl recover -o rest
	assert_equal "$(flaws rest)" 'what session "main" had stored before it was recovered is missing'
	assert_equal "$(flaws trace rest)" ''
}

@test "a directory whose traces were removed can be used again, and misses none of them" {
	record -- true
	rm -r trace/*
	ctl record -o trace -- true
	assert_equal "$(flaws trace)" ''
}
