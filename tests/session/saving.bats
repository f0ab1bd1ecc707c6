#!/usr/bin/env bats
# save and load.
# shellcheck disable=SC2016,SC2154 # The dollar signs are a command's, and bats sets $stderr.

load session

@test "a loaded session equals the saved one, and leaves the earlier trace alone" {
	serve app
	ctl create main -o trace --buffer-size 1M --on-full wait --context cpu --checksum md5 \
		--rotate-every 1h --on-rotate $' : "$1" ; : # \\\n:' -e 'test:*,!test:text' --filter '"w*" == $procname && serial != 1'
	ctl enable 'level:*' --level err --sample 1/3 --stacks
	ctl track --name 'work*' --name 'job #1'
	ctl untrack --pid 1
	ctl start
	tell app emit=3
	ctl save first
	ctl shutdown
	ctl load first
	assert_contains "$stderr" "writes to $PWD/trace.2"
	ctl save second
	assert_equal "$(grep -v '^output' second)" "$(grep -v '^output' first)"
	ctl start
	tell app emit=2
	ctl stop
	assert_equal "$(verified_in trace)" '2 events, 1 skipped, up to 2'
	assert_equal "$(verified_in trace.2)" '2 events, 3 skipped, up to 4'
}

@test "a file of the first format loads, however it was typed" {
	local sample=$BATS_TEST_DIRNAME/format-1.session

	saved_again() {
		"$LTTCTF" load - -o "$PWD/trace" && "$LTTCTF" save - | grep -v '^output\|^directory'
		"$LTTCTF" destroy
	} 2>/dev/null
	expected=$(<"$sample")
	assert_equal "$(saved_again <"$sample")" "$expected"
	assert_equal "$(printf '\xef\xbb\xbf' | cat - "$sample" | sed 's/$/\r/' | saved_again)" "$expected"
	assert_equal "$(tr '\n' '\r' <"$sample" | saved_again)" "$expected"
	assert_equal "$(sed -E 's/^ *([a-z-]+) = (.*)/\n\t\U\1\E=\2  /; s/^\[session\]/; note\n[ Session ]/' "$sample" |
		head -c -1 | saved_again)" "$expected"
}

@test "an error names the line, and nothing is created" {
	refused() {
		printf '%b' "$1" >file
		ctl_status 1 load file
		assert_contains "$stderr" "$2"
	}
	refused 'format = 1\r\n\r\nname = x\r\nbuffer-size = lots' 'file:4: --buffer-size cannot be "lots"'
	refused 'format = 1\nname = x\nenabel = a:b' 'file:3: a session has no setting "enabel"; did you mean "enable"?'
	refused 'format = 1\n# note\nenable a' 'file:3: expected NAME = VALUE'
	refused 'format = 1\nfilter = a' 'file:2: filter belongs after the enable'
	refused 'format = 1\nenable = a:b\n  filter = a ==' 'file:3: '
	refused 'format = 2\nnovelty = 1' 'file:1: this lttctf reads format 1, not "2"'
	refused 'format = 1  # checked' 'file:1: a comment needs a line of its own'
	refused 'format = 1\nname = x\noutput = here ; big disk' 'file:3: a comment needs a line'
	refused '[rules]\nformat = 1' 'file:2: this is under [rules]'
	refused 'f\0o\0' 'file:1: this is not plain text'
	refused "format = 1\nname = $(printf '%050000d' 0)" 'file:2: the line is too long'
	refused 'name = x' 'file: no line says "format = 1"'
	refused '' 'file: no line says "format = 1"'
	refused 'format = 1' 'file: the session has no name'
	ctl_status 1 load /dev/zero
	assert_contains "$stderr" 'too large for a session file'
	assert_equal "$(echo */ "$TEST_RUNDIR"/*)" "*/ $TEST_RUNDIR/*"
}

@test "save replaces an earlier session file, and no other" {
	ctl create main -o trace
	ctl save file
	ctl enable a:b
	ctl save file
	assert_contains "$(<file)" 'enable = a:b'
	echo precious >notes
	ctl_status 1 save notes
	assert_equal "$(<notes)" precious
}
