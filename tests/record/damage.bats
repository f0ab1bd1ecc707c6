#!/usr/bin/env bats
# A damaged buffer file or a full disk costs events, never the trace, and never silently.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load record

# record_beside_healthy OPTION STEP: one process damages its file, and the next must lose nothing.
record_beside_healthy() {
	record -e 'test:*' "$1" -- sh -c '"$0" emit=2000 text=100 fork=1 "$1" && "$0" kinds=1 text=77' \
		"$WORKLOAD" "$2"
	read_lossy_trace
	assert_equal "$(count 'text = "x{77}"')" 1
	assert_equal "$(checked .valid)" true
	assert_nothing_left
}

@test "a program that scribbles on its buffer file leaves the trace valid" {
	for seed in $(seq "${SCRIBBLES:-12}"); do
		echo "seed $seed"
		record_beside_healthy --flight "scribble=$seed"
		record_beside_healthy --on-full=wait "scribble=$seed"
	done
}

@test "a program that wipes its buffer file is reported" {
	record_beside_healthy --flight wipe
	assert_contains "$stderr" 'something overwrote'
}

@test "a program that truncates its buffer file is reported" {
	for size in 0 100 4096 70000; do
		record_beside_healthy --flight "truncate=$size"
		assert_contains "$stderr" 'something overwrote'
	done
}

@test "a header that is cut before the daemon has seen the file's rings is reported" {
	start_recording -e 'test:*' --flight -- "$WORKLOAD" sleep=400 mark=ready await=go emit=2000 \
		mark=emitted truncate=100
	kill -STOP "$DAEMON"
	touch go
	eventually test -s emitted
	sleep 0.3
	kill -CONT "$DAEMON"
	finish_recording 0
	assert_contains "$stderr" 'something overwrote'
}

@test "a full disk gives 125 and a valid trace, and the program runs on" {
	with_small_disk 1m '"$LTTCTF" record -o small/trace -e "test:*" -- \
		"$WORKLOAD" emit=200000 fork=1000 mark=finished; status=$?; cp -r small/trace .; exit $status'
	assert_equal "$status" 125
	[[ -s finished ]]
	assert_contains "$stderr" 'No space left on device'
	read_lossy_trace
	verified_events
	assert_equal "$(checked .valid)" true
	(($(count test:count) > 30000))
	assert_equal "$(($(count test:count) + $(closing_count lost)))" 201000
}

@test "a limit on file size is met like a full disk" {
	run -125 --separate-stderr prlimit --fsize=50000000 "$LTTCTF" record -o trace -e 'test:*' -- \
		"$WORKLOAD" emit=2200000
	assert_contains "$stderr" 'File too large'
	assert_equal "$(checked .valid)" true
	assert_equal "$(($(checked '.events_by_name["test:count"]') + $(closing_count lost)))" 2200000
	rm -r trace
}

@test "a full runtime directory does not harm the program, and the counts are exact" {
	with_small_disk 400k 'LTTCTF_RUNDIR=$PWD/small "$LTTCTF" record -o trace -e "test:*" -- \
		"$WORKLOAD" each=10000 together=8'
	assert_equal "$status" 0
	assert_accounted 80000
	((stored > 0))
}
