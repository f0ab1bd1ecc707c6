#!/usr/bin/env bats

export BATS_TEST_TIMEOUT=1800

load ../endurance/endurance

@test "no fuzzer finds a fault in half a minute" {
	need_command clang
	run -0 "$SOURCE/tests/fuzz/run" "$BUILD" 30 3>&-
	assert_equal "$(grep -c 'number_of_executed_units: [1-9]' <<<"$output")" 9
}
