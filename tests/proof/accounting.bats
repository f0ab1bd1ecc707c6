#!/usr/bin/env bats
# Numbered events from many threads and processes are each stored once and in order, or counted.
# shellcheck disable=SC2154 # bats sets $stderr.

load proof

@test "the audit notices an event that is missing and not counted" {
	step_through quick kill
	streams=(trace/*/stream_0)
	rm "${streams[0]}"
	run -1 python3 "$PROOF/emit_log.py" emit-log trace
	assert_contains "$output" 'but 0 are counted'
}

@test "the accounts are exact while rules change and chunks rotate" {
	run_rounds accounting rules 0 3
}

@test "the accounts are right while recording is switched off and on" {
	run_rounds accounting switches 0 3
}

@test "each snapshot accounts for all that came before it" {
	run_rounds accounting snapshots 0 2
}

@test "the accounts are right after SIGKILL and SIGSTOP of programs, the daemon and commands" {
	run_rounds kills either 0 20
}
