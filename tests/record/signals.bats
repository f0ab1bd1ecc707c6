#!/usr/bin/env bats
# Signals to record, and its wait for descendants.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load record

@test "a signal to record reaches the program, and the trace is finished" {
	for signal in HUP INT TERM USR1; do
		start_recording -- "$WORKLOAD" emit=10 mark=ready await=go
		kill "-$signal" "$RECORDER"
		finish_recording $((128 + $(kill -l "$signal")))
		assert_equal "$(verified)" '10 events, 0 skipped, up to 9'
		assert_nothing_left
	done
}

@test "a program that handles the signal decides the status" {
	start_recording -- sh -c 'trap "exit 7" TERM; echo $$ >ready; while :; do sleep 0.05; done'
	kill -TERM "$RECORDER"
	finish_recording 7
}

@test "Ctrl-C ends the program and not the recording of it" {
	start_recording -- "$WORKLOAD" emit=10 mark=ready await=go
	kill -INT -- "-$RECORDER"
	finish_recording 130
	assert_equal "$(verified)" '10 events, 0 skipped, up to 9'
}

@test "the program inherits ignored and blocked signals as they were" {
	local with=(env --ignore-signal=HUP --ignore-signal=CHLD --block-signal=USR2)
	local show=(grep -E '^Sig(Blk|Ign)' /proc/self/status)

	assert_equal "$("${with[@]}" "$LTTCTF" record -o trace -- "${show[@]}")" \
		"$("${with[@]}" "${show[@]}")"
}

start_with_descendant() {
	start_recording -e 'test:*' -- sh -c 'setsid "$0" "$@" & exit 3' \
		"$WORKLOAD" emit=10 mark=ready await=go "$@"
	eventually grep -q 'waiting for the processes that it started' stderr
}

@test "record waits for a descendant that outlives the program" {
	start_with_descendant emit=10
	touch go
	finish_recording 3
	assert_equal "$(verified)" '20 events, 0 skipped, up to 19'
}

@test "Ctrl-C ends the wait, and the descendant runs on" {
	start_with_descendant emit=1000000 fork=10 mark=finished
	kill -INT -- "-$RECORDER"
	finish_recording 3
	assert_contains "$stderr" 'stopped waiting'
	assert_equal "$(verified)" '10 events, 0 skipped, up to 9'
	touch go
	eventually test -s finished
	assert_nothing_left
}

@test "when record is killed, the program runs on and the trace so far is kept" {
	start_recording -- "$WORKLOAD" emit=10 mark=ready await=go emit=1000000 mark=finished
	kill -KILL "$RECORDER"
	eventually has_ended "$DAEMON"
	touch go
	eventually test -s finished
	assert_equal "$(verified)" '10 events, 0 skipped, up to 9'
	assert_nothing_left
}
