#!/usr/bin/env bats
# The long forms of model.bats, steps.bats and accounting.bats.

export BATS_TEST_TIMEOUT=3600

load proof

@test "the model of the ring holds in every mode, with four events" {
	for mode in DISCARD WAIT OVERWRITE; do
		assert_model_holds "MODE=$mode"
	done
}

@test "the search finds each planted fault" {
	for fault in PUBLISH_BEFORE_FILLING NO_LOOK_AFTER_COPYING RELEASE_BEFORE_STORING \
		HANDLER_SHARES_RING ROOM_OFF_BY_ONE NO_LOOK_BEFORE_NAP SEEK_NOT_RESUMED \
		DISCARD_NOT_COUNTED NO_ROLL_BACK NO_RELEASE_ON_RESUMING; do
		echo "$fault"
		assert_fault_is_found "$fault"
	done
}

@test "any interruption may come at any instruction of a string, a loss, a new sub-buffer or a new lap" {
	for interruption in signal disarmed-stack jump kill; do
		for path in string loss switch; do
			step_through "$path" "$interruption"
		done
		step_through lap "$interruption" --flight
		step_through lap "$interruption" --on-full discard
	done
}

@test "any interruption may come at any instruction of a thread's or a process's first event" {
	for interruption in signal jump kill; do
		for path in new-thread heir new-process; do
			step_through "$path" "$interruption"
		done
	done
}

@test "the accounts hold over thirty rounds each of rules, switches and snapshots" {
	for scenario in rules switches snapshots; do
		run_rounds accounting "$scenario" 100 30
	done
}

@test "the accounts hold over a thousand rounds of SIGKILL and SIGSTOP" {
	run_rounds kills either 1000 1000
}
