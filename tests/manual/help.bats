#!/usr/bin/env bats
# --help, and what a slip of the fingers gets, for every subcommand.
# shellcheck disable=SC2154 # bats sets $output.

load manual

# Swaps the last two letters, or if they are the same the two before.
misspell() {
	sed -E 's/(.)(.)\2$/\2\1\2/; t; s/(.)(.)$/\2\1/' <<<"$1"
}

@test "each help has a usage line, and an example that uses the command" {
	(($(subcommands | wc -l) >= 27))
	for command in $(subcommands); do
		run -0 lttctf "$command" --help
		assert_matches "$output" "^Usage: lttctf $command"
		assert_matches "$output" $'\nExample:\n  '".*lttctf $command"
		assert_equal "$(lttctf help "$command")" "$output"
	done
	assert_contains "$(lttctf --help)" $'\nExample:\n  lttctf record'
	assert_contains "$(lttctf-sessiond --help)" $'\nExample:\n  lttctf-sessiond'
}

@test "a misspelled subcommand or report gets the nearest" {
	for command in $(subcommands) --version; do
		run -2 lttctf "$(misspell "$command")"
		assert_contains "$output" "did you mean \"$command\"?"
	done
	run -2 lttctf report leak -- true
	assert_contains "$output" 'did you mean "leaks"?'
	run -2 lttctf report latnecy
	assert_contains "$output" 'did you mean "latency"?'
	run -2 lttctf frobnicate
	assert_contains "$output" 'lists them'
}

@test "each flag of each help, misspelled, gets the right one" {
	for command in $(subcommands); do
		assert_contains "$(flags_of "$command")" --help
		for flag in $(flags_of "$command"); do
			output=$(lttctf "$command" "$(misspell "$flag")" 2>&1) && fail "$command took it"
			assert_contains "$output" "did you mean \"$flag\"?"
		done
	done
	run -2 lttctf-sessiond --verison
	assert_contains "$output" 'did you mean "--version"?'
}

@test "so does a flag with one dash, or the start of several; one like none gets the help's name" {
	run -2 lttctf print trace -json
	assert_contains "$output" 'did you mean "--json"?'
	run -2 lttctf create web --rotate 1M
	assert_contains "$output" 'did you mean "--rotate-size"?'
	run -2 lttctf status --frobnicate
	assert_contains "$output" 'lttctf status --help'
}
