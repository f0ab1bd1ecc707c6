#!/usr/bin/env bats
# Many processes, and many threads.
# shellcheck disable=SC2154 # bats sets $output and $stderr.

: "${SCALE_PROCESSES:=10000}" "${SCALE_THREADS:=5000}"
export BATS_TEST_TIMEOUT=1200

load endurance

# The daemon of record remembers each exec for a few seconds.
MOST_GROWTH_KIB=4096
EARLY=$((SCALE_PROCESSES / 10))
IN_TWO_PARTS=("processes=$EARLY" rest "processes=$((SCALE_PROCESSES - EARLY))" rest)

read_turns() {
	babeltrace2_in_batches >events
	turn_numbers <events >turns
}

# Sets $holdings to the daemon's while the program rests, and lets that go on.
measure_at_rest() {
	until [[ -s ready ]] || has_ended "$2"; do sleep 0.2; done
	eventually has_buffer_files 1
	read -ra holdings < <(holdings_of "$1")
	rm ready
	touch go
}

# assert_no_growth DAEMON PROGRAM
assert_no_growth() {
	local holdings early

	measure_at_rest "$@"
	early=("${holdings[@]}")
	measure_at_rest "$@"
	note "KiB, descriptors and mappings: ${early[*]} after $EARLY processes," \
		"${holdings[*]} after $SCALE_PROCESSES"
	((holdings[0] <= early[0] + MOST_GROWTH_KIB))
	((holdings[1] <= early[1] && holdings[2] <= early[2] + 2))
}

@test "record stores ten thousand short processes, and its daemon does not grow" {
	start_recording -- "$CHURN" "${IN_TWO_PARTS[@]}"
	assert_no_growth "$DAEMON" "$(<ready)"
	finish_recording 0
	note "$stderr"
	assert_lacks "$stderr" $'\n'
	assert_equal "$output $(closing_count lost)" "$SCALE_PROCESSES 0"
	assert_nothing_left
	assert_equal "$(checked '"\(.valid) \(.events)"')" "true $(closing_count events)"
	read_turns
	assert_each_turn_once turns "$SCALE_PROCESSES"
}

@test "a session stores ten thousand short processes, and the daemon does not grow" {
	begin -e @process
	"$LTTCTF" run -- "$CHURN" "${IN_TWO_PARTS[@]}" 3>&- &
	STARTED+=($!)
	assert_no_growth "$(status_of .daemon_pid)" $!
	wait $!
	eventually has_buffer_files 0
	ctl destroy
	note "$stderr"
	assert_equal "$(closing_count lost)" 0
	read_turns
	assert_each_turn_once turns "$SCALE_PROCESSES"
}

@test "five thousand live threads are stored whole, and the next five thousand reuse their streams" {
	local streams

	(ulimit -n $((SCALE_THREADS * 2))) || skip "babeltrace2 needs a descriptor for each stream"
	ulimit -S -n 1024
	record --stacks -e 'test:*' -- "$CHURN" "threads=$SCALE_THREADS" "threads=$SCALE_THREADS"
	note "$stderr"
	assert_equal "$output $(closing_count lost)" "$((SCALE_THREADS * 4)) 0"
	assert_nothing_left
	streams=(trace/*/stream_*)
	note "${#streams[@]} streams"
	((${#streams[@]} >= SCALE_THREADS && ${#streams[@]} <= SCALE_THREADS * 11 / 10))
	assert_equal "$(checked '"\(.valid) \(.events)"')" "true $(closing_count events)"
	ulimit -S -n $((SCALE_THREADS * 2))
	read_turns
	assert_each_turn_once turns "$output"
}
