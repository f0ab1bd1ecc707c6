#!/usr/bin/env bats
# Spin's search of ring.pml.

load proof

@test "the model of the ring holds in every mode, with three events" {
	assert_model_holds EVENTS=3
}

@test "the search finds a record that is published before it is filled" {
	assert_fault_is_found PUBLISH_BEFORE_FILLING
}
