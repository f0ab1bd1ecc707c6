# Shared by the tests of how the probe records.
# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $stderr.

load probe
load ../session/session # last, for its teardown

STEPS=$BATS_FILE_TMPDIR/steps
REFUSED=$BATS_FILE_TMPDIR/refused

setup_file() {
	compile "$STEPS" events-steps.c -O1
	compile "$REFUSED" events-refused.c
}

setup() {
	enter_test_folder
	need_perf_events
}

# events PROGRAM [TRACE]: runs jq on the list of events.
events() {
	"$LTTCTF" print --json "${2:-trace}" 2>/dev/null | jq -crs '
		def named($name): map(select(.name == $name));
		def samples: named("cpu:sample");
		def sampled_ms: samples | (map(.fields.period_ns) | add // 0) / 1e6 | floor;
		def time_ms: named("cpu:time") | (map(.fields.time_ns) | add // 0) / 1e6 | floor;
		def sleeps: named("sched:off_begin") | map(select(.fields.preempted == 0));
		'"$1"
}

# A virtual machine's stolen time counts for perf events, and not for the program's own clock. So
# tests set no tight upper bound on a time.
assert_between() {
	(($2 <= $1 && $1 <= $3)) || fail "expected $2 to $3 but got $1"
}

# in_background [COMMAND]... STEP...: sets $TARGET, once the program has taken the step mark=ready.
in_background() {
	rm -f ready
	"$@" 3>&- &
	STARTED+=($!)
	eventually test -s ready
	TARGET=$(<ready)
}

probe_of() {
	pgrep -P "$1" -x lttctf-probe -r S,R,D
}

session_daemon() {
	"$LTTCTF" list --json 2>/dev/null | jq .daemon_pid
}
