#!/usr/bin/env bats
# What record does around the program: refusals, exit status, input and output, the closing line.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load record

# assert_refused STATUS MESSAGE ARG...
assert_refused() {
	run "-$1" --separate-stderr "$LTTCTF" record "${@:3}"
	assert_contains "$stderr" "$2"
	assert_equal "$output" ''
	assert_equal "$(find . -name started -o -name trace -o -name 'lttctf-*')" ''
	assert_nothing_left
}

assert_option_refused() {
	assert_refused 125 "$1" -o trace "${@:2}" -- touch started
}

@test "a missing program gives 127 and leaves nothing" {
	assert_refused 127 'cannot run no-such-program: not found in PATH' -- no-such-program
	assert_refused 127 'cannot run ./absent: No such file' -o trace -- ./absent
	cp /bin/true here
	assert_refused 127 'write ./here' -- here
	echo '#!/no/such/interpreter' >script
	chmod +x script
	assert_refused 127 'interpreter or loader is missing' -o trace/below -- ./script
}

@test "a file that cannot be executed gives 126" {
	touch plain
	assert_refused 126 'cannot run ./plain: Permission denied' -- ./plain
	assert_refused 126 'Is a directory' -- /
}

@test "a bad option gives 125 before anything starts" {
	assert_option_refused 'no option --colour' --colour
	assert_option_refused 'no option -Z' -Z
	assert_option_refused '--flight takes no value' --flight=yes
	assert_option_refused '--buffer-size cannot be "lots"' --buffer-size lots
	assert_option_refused '--buffer-size cannot be "-4M"' --buffer-size -4M
	assert_option_refused 'from 4.0 KiB to 1.0 GiB' --buffer-size 4095
	assert_option_refused 'from 4.0 KiB to 1.0 GiB' --buffer-size 1025M
	assert_option_refused 'choose wait, discard or overwrite' --on-full block
	assert_option_refused 'choose cycles or monotonic' --clock wall
	assert_option_refused 'leave out --on-full' --flight --on-full wait
	assert_option_refused 'leave out --on-full' --on-full discard --flight
	assert_option_refused 'name is empty' -o ''
	assert_refused 125 '--output needs a value' -o
	assert_refused 125 'needs a program to run' -o trace --
}

@test "an existing trace is never overwritten" {
	"$LTTCTF" record -o old -- true
	cp -a old copy
	assert_refused 125 'old is not empty' -o old -- touch started
	diff -r old copy
}

@test "an output that cannot be written is refused" {
	touch file
	assert_refused 125 'cannot write a trace to file: Not a directory' -o file -- touch started
	assert_refused 125 'cannot write a trace to file/below' -o file/below -- touch started
	# Not even root can write here.
	assert_refused 125 'cannot write a trace to /proc/trace' -o /proc/trace -- touch started
}

@test "a runtime directory that cannot be made is refused" {
	touch file
	LTTCTF_RUNDIR=$PWD/file assert_option_refused 'set LTTCTF_RUNDIR to a directory'
}

@test "the output may be empty or new, and a new one is private" {
	mkdir empty
	"$LTTCTF" record -o empty -- true
	"$LTTCTF" record -o new/and/deep/ -- true
	ls empty/true-*/metadata new/and/deep/true-*/metadata
	assert_equal "$(stat -c %a new/and/deep)" 700
}

@test "without -o each recording gets a directory named for the program" {
	"$LTTCTF" record -- /bin/true
	"$LTTCTF" record /bin/true
	assert_equal "$(find . -path './lttctf-true-*/true-*/metadata' | wc -l)" 2
}

@test "record exits as the program did" {
	record_status 0 -- true
	record_status 42 -- sh -c 'exit 42'
	record_status 137 -- "$WORKLOAD" raise=9
	assert_contains "$stderr" 'was ended by signal 9'
}

@test "the status survives a parent that ignores SIGCHLD" {
	run -42 env --ignore-signal=CHLD "$LTTCTF" record -o trace -- sh -c 'exit 42'
}

@test "input, output and arguments pass through untouched" {
	head -c 1000000 /dev/urandom >input
	"$LTTCTF" record -o trace -- cat <input >copy
	cmp input copy
	record printf '[%s]' '' 'a b' -o --help
	assert_equal "$output" '[][a b][-o][--help]'
	record -- sh -c 'echo complaint >&2'
	assert_equal "${stderr_lines[0]}" complaint
}

@test "the program has the descriptors that it would have untraced" {
	ls /proc/self/fd/ >untraced 7</dev/null <&-
	"$LTTCTF" record -o trace -- ls /proc/self/fd/ >traced 7</dev/null <&-
	diff untraced traced
}

@test "the closing line gives events, losses, size, place and a command that works" {
	run -0 --separate-stderr "$LTTCTF" record -o 'my trace' -e 'test:*' -- "$WORKLOAD" emit=1500
	mv 'my trace' trace
	assert_matches "$stderr" \
		'^lttctf: 1,5[0-9]{2} events from 1 process, 0 lost, ([0-9.]+) KiB in my trace; next: lttctf (.*)$'
	local size=${BASH_REMATCH[1]} next=${BASH_REMATCH[2]}
	assert_equal "$size" "$(cat trace/*/* | wc -c | awk '{ printf "%.1f", $1 / 1024 }')"
	assert_accounted 1500
	mv trace 'my trace'
	eval "\"\$LTTCTF\" $next" >events
	assert_equal "$(count test:count)" 1500
}

@test "nothing is left behind but the trace" {
	start_recording -- "$WORKLOAD" emit=10 fork=10 mark=ready await=go
	local children
	children=$(pgrep -P "$RECORDER")
	touch go
	finish_recording 0
	for child in $children; do
		[[ ! -e /proc/$child ]]
	done
	assert_nothing_left
	assert_equal "$(find trace -name '.*' ! -name .recording)" ''
}

@test "two recordings at once keep their events apart" {
	start_recording -e 'test:*' -- "$WORKLOAD" emit=10 mark=ready await=go emit=10
	"$LTTCTF" record -o other -- "$WORKLOAD" emit=7
	touch go
	finish_recording 0
	assert_equal "$(verified)" '20 events, 0 skipped, up to 19'
	assert_equal "$(babeltrace2 other | "$VERIFY")" '7 events, 0 skipped, up to 6'
}

@test "after a crash the last events are shown, also if the output is a symbolic link" {
	mkdir real
	ln -s real link
	run -137 --separate-stderr "$LTTCTF" record --flight -o link -e 'test:*' -- \
		"$WORKLOAD" emit=20 raise=9
	assert_equal "$(grep -oE 'serial=[0-9]+' <<<"$stderr" | xargs)" "$(echo serial={12..19})"
}
