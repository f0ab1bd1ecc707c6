#!/usr/bin/env bats
# What scripts/test says of skipped tests, from a log that automake's own driver writes.
# shellcheck disable=SC2154 # bats sets $output.

load ../helpers

SUMMARIZE=$SOURCE/tests/summarize
EXPECTED=$SOURCE/tests/expected-skips.txt

# log_skips REASON...: writes ./log, for one test that passes and one that skips for each reason.
log_skips() {
	local number=1 reason

	{
		echo "1..$(($# + 1))"
		echo 'ok 1 it passes'
		for reason; do
			echo "ok $((++number)) case $number # skip $reason"
		done
	} >tap
	sh "$SOURCE/build-aux/tap-driver.sh" --test-name some.bats --log-file log --trs-file trs \
		-- cat tap >/dev/null
	printf '# PASS:  1\n# SKIP:  %d\n' $# >>log
}

@test "skipped tests are listed under their reasons" {
	log_skips 'go is not installed' 'needs root' 'go is not installed'
	run -0 "$SUMMARIZE" log
	assert_equal "$output" 'Skipped: go is not installed
  some.bats: case 2
  some.bats: case 4
Skipped: needs root
  some.bats: case 3
scripts/test --full installs the missing packages.
1 passed, 0 failed, 3 skipped'
}

@test "a full run may skip for want of a privilege or of outside data" {
	log_skips 'needs root' '../shared/ctf-samples is absent'
	run -0 "$SUMMARIZE" --expected-skips "$EXPECTED" log
	assert_lacks "$output" Unexpected
	log_skips
	run -0 "$SUMMARIZE" --expected-skips "$EXPECTED" log
	assert_equal "$output" '1 passed, 0 failed, 0 skipped'
}

@test "a full run fails on a skip for a missing package, or for no reason" {
	log_skips 'needs root' 'go is not installed'
	run -1 "$SUMMARIZE" --expected-skips "$EXPECTED" log
	assert_equal "$(grep Unexpected <<<"$output")" 'Unexpected skip: go is not installed'
	log_skips ''
	run -1 "$SUMMARIZE" --expected-skips "$EXPECTED" log
}
