#!/usr/bin/env bats
# The real writer is interrupted at each of its instructions. soak.bats has the longer paths.

load proof

@test "a handler that emits may come at any instruction of the fast path, on any stack" {
	for interruption in signal other-stack disarmed-stack; do
		step_through quick "$interruption"
	done
}

@test "a handler may jump out of the fast path at any instruction" {
	step_through quick jump
}

@test "SIGKILL may come at any instruction of the fast path, or of a change of sub-buffer" {
	step_through quick kill
	step_through switch kill
}
