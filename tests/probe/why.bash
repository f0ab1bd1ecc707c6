# Shared by the tests of report why.
# shellcheck disable=SC2016,SC2034,SC2154 # jq has variables too, and the tests use these names.

load ../attach/attach
load ../probe/probe

STARTED=()
SLOW=$BATS_FILE_TMPDIR/slow
SLOW_DISK=$BATS_FILE_TMPDIR/slow-disk.so
REFUSED=$BATS_FILE_TMPDIR/refused

setup_file() {
	compile "$SLOW" slow.c -I"$SOURCE/include" -L"$BUILD/.libs" -llttctf -Wl,-rpath,"$BUILD/.libs"
	compile "$SLOW_DISK" slow-disk.c -shared -fPIC
	compile "$REFUSED" events-refused.c
}

setup() {
	need_command jq
	enter_test_folder
}

# A server ends its children only at a signal that it can handle.
teardown() {
	[[ -z ${SERVER:-} ]] || { kill -INT "$SERVER" && wait "$SERVER"; } || true
	((${#STARTED[@]} == 0)) || kill -KILL "${STARTED[@]}" 2>/dev/null || true
	rm -rf "$TEST_RUNDIR" ${DATA:+"$DATA"}
}

need_attach() {
	[[ $(uname -m) == x86_64 ]] || skip "attaching needs x86-64"
	need_ptrace
}

# ask PROGRAM: runs jq on the report. `top` is the largest cause that is not from the machine's load,
# which shows as `runnable`, or as `other` where the trace cannot tell.
ask() {
	jq -r 'def top: .causes // [] | map(select(.kind != "runnable" and .kind != "other"))[0];
		def at: .stack | map(select(.file // "" | endswith("slow.c")))[0] | "slow.c:\(.line)";
		def functions: [.stack[].function]; '"$1" report.json
}

assert_answer() {
	[[ $(ask "$1") == "$2" ]] || fail "$1 is $(ask "$1"), not $2, in $(ask 'del(.. | .stack?)')"
}

# Each list of causes is in order, and adds up to the nanosecond.
assert_sums() {
	assert_answer '[.. | objects | select(.causes != null and (.duration_ns or .causes != [])) |
		[.causes[].time_ns] as $times |
		($times | add // 0) == (.duration_ns // .time_ns) and $times == ($times | sort | reverse)] |
		all' true
}

# why ARG...: writes ./report.json.
why() {
	report why "$@"
	assert_sums
}

# why_during PID COMMAND...: the same for a process, for as long as the command runs. Keeps ./trace.
why_during() {
	local tracer

	"$LTTCTF" report why --json -o report.json --keep-trace trace -p "$1" 2>log 3>&- &
	tracer=$!
	STARTED+=("$tracer")
	eventually grep -qs '^lttctf: recording ' log
	"${@:2}"
	kill -INT "$tracer" 2>/dev/null || true
	wait "$tracer" || fail "$(<log)"
	assert_sums
}
