# For the tests of -p, attach and detach.
# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $stderr.

load ../attach/attach
load ../session/session

setup() {
	[[ $(uname -m) == x86_64 ]] || skip "attaching needs x86-64"
	need_ptrace
	need_command jq
	enter_test_folder
}

# serve_python NAME [LAUNCHER]...: a process that knows nothing of lttctf, and runs each line that
# `tell` sends it.
serve_python() {
	need_command /usr/bin/python3
	cat >obey.py <<-'EOF'
		import os, subprocess, sys, time
		def touch(name): os.close(os.open(name, os.O_CREAT | os.O_WRONLY))
		for line in sys.stdin:
		    exec(line)
		    print(0, flush=True)
	EOF
	serve "$1" "${@:2}" /usr/bin/python3 obey.py
}

has_begun() {
	grep -qs '^lttctf: recording ' "$1" || ! kill -0 "$COMMAND" 2>/dev/null
}

# begin_command LOG ARG...: runs lttctf in the background until it has begun to record. Sets $COMMAND.
begin_command() {
	rm -f "$1"
	"$LTTCTF" "${@:2}" >"$1.out" 2>"$1" 3>&- &
	COMMAND=$!
	STARTED+=("$COMMAND")
	eventually has_begun "$1"
	grep -q '^lttctf: recording ' "$1" || fail "$(<"$1")"
}

# await_command LOG STATUS [PID]: sets $output and $stderr.
await_command() {
	local status=0

	wait "${3:-$COMMAND}" || status=$?
	output=$(<"$1.out") stderr=$(<"$1")
	echo "$stderr"
	assert_equal "$status" "$2"
}

begin_record() {
	rm -rf trace
	begin_command log record -o trace "$@"
}

end_record() {
	kill -INT "$COMMAND"
	await_command log 0
}

# values TRACE PATTERN JQ: one line for each event.
values() {
	"$LTTCTF" print --json "$1" -e "$2" | jq -r "select(.name | startswith(\"lttctf:\") | not) | $3"
}

# The files named mark-* that were opened, on one line.
marks_in() {
	values "$1" 'libc:open*' '.fields.pathname // empty' | { grep -o 'mark-.*' || true; } | sort | xargs
}

has_shim() {
	grep -q liblttctf-preload "/proc/$1/maps"
}

lacks_shim() {
	! has_shim "$1" || fail "the shim was loaded into $1"
}

has_no_daemon() {
	! pgrep -f -- "lttctf-sessiond --[a-z-]+ $TEST_RUNDIR" >/dev/null
}

is_all_gone() {
	has_no_daemon && [[ -z $(ls -A "$TEST_RUNDIR") ]]
}

# A process's own files stay in a directory that it shares.
has_only_files_of_processes() {
	has_no_daemon && [[ -z $(find "$TEST_RUNDIR" -mindepth 1 ! -name control ! -name 'buffer-*') ]]
}

# The shim lets go of the runtime directory at its first call after the attachment's end.
assert_attachment_over() {
	tell "$1" 'touch("afterwards")'
	assert_lacks "$(<"/proc/${PID[$1]}/maps")" "$TEST_RUNDIR"
}

# Another tracer is a refusal that needs no special program.
hold_with_strace() {
	need_command strace
	strace -qq -o /dev/null -p "$1" 3>&- &
	STARTED+=($!)
	eventually grep -q '^TracerPid:.[1-9]' "/proc/$1/status"
}
