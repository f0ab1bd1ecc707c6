# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $stderr.

load ../helpers

WORKLOAD=$BUILD/tests/record/workload
VERIFY=$BUILD/tests/record/verify

# Lets whatever a failed test left waiting come to its end.
teardown() {
	touch go
	[[ -z ${DAEMON:-} ]] || kill -CONT "$DAEMON" 2>/dev/null || true
	if [[ -n ${RECORDER:-} ]]; then
		kill -KILL -- "-$RECORDER" 2>/dev/null || true
	fi
	rm -rf "$TEST_RUNDIR"
}

# start_recording ARG...: records in the background, in a process group of its own, until the
# program has written the file ./ready. Sets $RECORDER and $DAEMON to their pids.
start_recording() {
	rm -rf trace ready go
	setsid env --default-signal "$LTTCTF" record -o trace "$@" >stdout 2>stderr 3>&- &
	RECORDER=$!
	eventually test -s ready
	DAEMON=$(pgrep -P "$RECORDER" -x lttctf-sessiond)
}

# finish_recording STATUS: sets $output and $stderr.
finish_recording() {
	local status=0

	wait "$RECORDER" || status=$?
	RECORDER='' DAEMON=''
	output=$(<stdout)
	stderr=$(<stderr)
	echo "$stderr"
	assert_equal "$status" "$1"
}

# is_in_state PID LETTERS: every thread of it.
is_in_state() {
	! grep -qs "^State:.[^$2]" /proc/"$1"/task/*/status
}

has_ended() {
	is_in_state "$1" ZX
}

stop_daemon() {
	kill -STOP "$DAEMON"
	eventually is_in_state "$DAEMON" T
}

# The workload takes its last steps while nothing is collected.
finish_with_stopped_daemon() {
	stop_daemon
	touch go
	eventually has_ended "$(<ready)"
	kill -CONT "$DAEMON"
	finish_recording 0
}

with_stopped_daemon() {
	start_recording "$@"
	finish_with_stopped_daemon
}

# What verify says of the test:count events in ./trace.
verified() (
	set -o pipefail
	"$LTTCTF" print --json trace | "$VERIFY" || echo "and a failure"
)

# The same for babeltrace2's reading in ./events.
verified_events() {
	"$VERIFY" <events
}

# checked FILTER: part of what `lttctf check` finds in ./trace.
checked() {
	"$LTTCTF" check --json trace | jq -r "$1"
}

# The names of the program's events in ./trace, without the tracer's own.
event_names() {
	checked '.events_by_name | keys | map(select(startswith("lttctf:") | not)) | join(" ")'
}

# assert_accounted EMITTED: each event is stored, lost or overwritten, and the closing line, our
# reader and babeltrace2 agree on how many. Sets $stored, $lost and $overwritten.
assert_accounted() {
	read_lossy_trace
	stored=$(count ' test:')
	lost=$(closing_count lost)
	overwritten=$(closing_count overwritten)
	assert_equal "$((stored + lost + overwritten))" "$1"
	assert_equal "$(discarded)" "$lost"
	assert_equal "$(closing_count event)" "$(count '')"
	assert_equal "$(checked '"\(.valid) \(.events) \(.lost) \(.overwritten)"')" \
		"true $(count '') $lost $overwritten"
	verified_events
}

assert_nothing_left() {
	assert_equal "$(ls -A "$TEST_RUNDIR")" ''
}

# with_small_disk SIZE COMMAND: runs the shell command with a file system of that size on ./small.
with_small_disk() {
	mkdir small
	unshare -rm mount -t tmpfs none small 2>/dev/null || skip "cannot mount in a namespace"
	export LTTCTF WORKLOAD
	run --separate-stderr unshare -rm bash -c "mount -t tmpfs -o size=$1 none small && { $2; }"
}
