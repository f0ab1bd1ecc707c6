#!/usr/bin/env bats
# Session commands in awkward surroundings, and session files as people type them.
# shellcheck disable=SC2016,SC2034,SC2154 # Inner shells expand words; teardown and bats share names.

load session

@test "save leaves alone a file that only has some words of a session file" {
	ctl create main -o trace
	for text in '[PHP]\nformat = 1\n[Session]\nname = id' '[session]\nformat = json' \
		'Notes on the format\n[session]\nformat = 1'; do
		printf '%b' "$text" >other
		ctl_status 1 save other
		assert_equal "$(<other)" "$(printf '%b' "$text")"
	done
	printf '[session]\nformat = 1\nenabel a' >mistyped
	ctl save mistyped
	assert_contains "$(<mistyped)" 'name = main'
}

@test "no-break spaces around names and values are spaces, and inside a value they stay" {
	local space=$'\xc2\xa0'

	sed "s/_/$space/g" >file <<-END
		format_=_1
		_
		__# From a web page.
		name = main_ _
		output =_trace
		enable = a:b
		_ __level = info
		track-name = a_b
		track-name = "_c"
	END
	ctl load file
	assert_equal "$(status_of '[.output, .rules[0].level, .rules[1,2].pattern] | join("|")')" \
		"$PWD/trace|info|a${space}b|${space}c"
	ctl save -
	assert_contains "$output" "track-name = \"${space}c\""
}

@test "a value that was typed as for a shell reads as there, and in double quotes is taken as it is" {
	printf '%s\n' 'format = 1' 'name = main' 'output = ~/traces' "enable = 'app:*'" \
		"track-name = 'a #b'" >file
	HOME='' ctl_status 1 load file
	assert_contains "$stderr" 'file:3: HOME is not set'
	HOME=$PWD ctl load file
	assert_equal "$(status_of '[.output, .rules[].pattern] | join("|")')" "$PWD/traces|app:*|a #b"
	ctl destroy
	printf '%s\n' 'output = "a\x00b"' >file
	ctl_status 1 load file
	assert_contains "$stderr" 'file:1: a value cannot hold \x00'

	ctl create main -o trace --on-rotate "'my program'"
	ctl track --name "'a'"
	ctl save saved
	ctl destroy
	ctl load saved
	assert_equal "$(status_of .rules[0].pattern)" "'a'"
}

@test "session files need none of the switches that only Debian's inih has" {
	run -0 nm --dynamic "$LTTCTF"
	assert_equal "$(grep -o '\bini_.*' <<<"$output")" ini_parse_stream
}

@test "a session that was never started says so as it ends, and one that was does not" {
	ctl create main -o trace -e @net
	ctl stop
	assert_contains "$stderr" 'main was never started'
	ctl start --for 90s
	[[ $stderr =~ 'started main, which stops by itself in '(8[0-9]|90)\.[0-9]' s' ]]
	ctl destroy
	assert_lacks "$stderr" 'never started'
}

@test "run -p is told how a running program is traced" {
	for words in 'run --pid 1' 'run -p1'; do
		# shellcheck disable=SC2086 # These are several words.
		run ! --separate-stderr "$LTTCTF" $words
		assert_contains "$stderr" '`lttctf attach PID`'
	done
}

@test "two names for the session are refused" {
	ctl create one -o one
	ctl create two -o two
	for command in status start stop destroy; do
		ctl_status 2 "$command" one -s two
		assert_contains "$stderr" "$command takes one session"
	done
}

@test "an answer that cannot be written is a failure with a reason" {
	serve app
	begin
	tell app emit=1
	for command in status list rotate --version 'stop --help'; do
		# shellcheck disable=SC2086 # One of them is two words.
		run -1 --separate-stderr sh -c '"$@" >/dev/full' sh "$LTTCTF" $command
		assert_contains "$stderr" 'cannot write the output: No space left on device'
	done
}

shows_event() {
	tell app emit=1
	grep -q test:count watched
}

@test "with standard input and error closed, messages do not go to the daemon" {
	serve app
	"$LTTCTF" watch -e 'test:*' >watched <&- 2>&- 3>&- &
	STOPPABLE=$!
	eventually shows_event
}

@test "run preloads the shim of an installation that has moved" {
	mkdir -p 'old place/.libs'
	cp "$LTTCTF" 'old place'
	cp "$SHIM" 'old place/.libs'
	'old place/lttctf' run -- true
	mv 'old place' 'new place'
	run -0 --separate-stderr 'new place/lttctf' run -- cat /proc/self/maps
	assert_equal "$stderr" ''
	assert_contains "$output" 'new place/.libs/liblttctf-preload.so'
}

@test "list --pid names the program, also where a library is mapped below it" {
	setarch -L true || skip "cannot choose the layout"
	serve app setarch -L "$WORKLOAD"
	ctl list --pid "${PID[app]}" --json
	assert_equal "$(jq -r .file <<<"$output")" "$(realpath "$WORKLOAD")"
}

@test "list --pid says when a library was replaced, and so cannot be read" {
	cp "$BUILD"/.libs/liblttctf.so libcopy.so
	serve app env LD_PRELOAD="$PWD/libcopy.so" "$WORKLOAD"
	ctl list --pid "${PID[app]}"
	assert_equal "$stderr" ''
	rm libcopy.so
	ctl list --pid "${PID[app]}"
	assert_contains "$stderr" 'libraries that were replaced'
}
