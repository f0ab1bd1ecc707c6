# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# Times a workload under lttctf.

# lttctf_timed [RECORD-OPTION]... -- WORKLOAD
# Like timed, and sets $trace and $overwritten. Fails if an event was lost.
lttctf_timed() {
	local closing_line
	trace=$scratch/lttctf-trace
	rm -rf "$trace"
	timed lttctf_record "$@"
	closing_line=$(grep -E '^lttctf: [0-9,]+ events? from ' "$log" | tr -d ,) ||
		fail "record printed no closing line: $(<"$log")"
	[[ $closing_line == *' 0 lost'* ]] || fail "events were lost: $closing_line"
	overwritten=$(sed -nE 's/.* ([0-9]+) overwritten.*/\1/p' <<<"$closing_line")
	: "${overwritten:=0}"
}

# lttctf_record [OPTION]... PROGRAM [ARG]...
lttctf_record() {
	"$BUILD/lttctf" record -o "$trace" "$@"
}

session_control() {
	LTTCTF_RUNDIR=$rundirs/sessions "$BUILD/lttctf" "$@"
}

# session_open PATTERN [OPTION]...: starts a named session. Sets $trace.
session_open() {
	trace=$scratch/session-trace
	rm -rf "$trace"
	quietly session_control create bench -o "$trace" -e "$@"
	quietly session_control start
}

session_daemon() {
	session_control list --json | sed -E 's/.*"daemon_pid":([0-9]+).*/\1/'
}
