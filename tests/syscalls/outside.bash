# Shared by the tests of system calls that are seen from outside.
# shellcheck disable=SC2016,SC2034,SC2154 # jq has variables too, and the tests use these names.

load ../report/report

INPUTS=$SOURCE/tests/syscalls/programs
BIN=$BATS_FILE_TMPDIR
STATIC=$BIN/static
DYNAMIC=$BIN/dynamic
# Another user can run these copies.
LTTCTF=$BIN/lttctf
STARTED=()
AS=()

setup_file() {
	[[ $(uname -m) == x86_64 ]] || return 0
	mkdir "$BIN/.libs"
	cp "$BUILD"/lttctf{,-sessiond,-probe} "$BIN"
	cp "$BUILD"/.libs/liblttctf-preload.so "$BIN/.libs"
	compile "$BIN/outside.o" outside.c -c -w
	cc -pthread -static -o "$STATIC" "$BIN/outside.o"
	cc -pthread -o "$DYNAMIC" "$BIN/outside.o"
	chmod -R a+rX "$BIN"
}

setup() {
	[[ $(uname -m) == x86_64 ]] || skip "system calls are recorded only on x86-64"
	need_command jq
	enter_test_folder
}

teardown() {
	((${#STARTED[@]} == 0)) || kill -KILL "${STARTED[@]}" 2>/dev/null || true
	[[ -z ${HAS_SESSION:-} ]] || timeout 20 "${AS[@]}" "$LTTCTF" shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

# CAP_PERFMON and CAP_BPF count only in the first user namespace.
has_ebpf() {
	local rights

	rights=$(($(sed -n 's/^CapEff:\t/0x/p' /proc/self/status) >> 38 & 3))
	grep -q 'define WITH_LIBBPF 1' "$BUILD/config.h" && ((rights == 3)) &&
		[[ -e /sys/kernel/btf/vmlinux ]] && grep -q ' 4294967295$' /proc/self/uid_map &&
		grep -q '^Seccomp:.0' /proc/self/status && ! grep -qs '\[confid' /sys/kernel/security/lockdown
}

need_ebpf() {
	has_ebpf || skip "cannot use eBPF"
}

need_ptrace() {
	local scope=0

	[[ ! -e /proc/sys/kernel/yama/ptrace_scope ]] || scope=$(</proc/sys/kernel/yama/ptrace_scope)
	((scope < 2)) || skip "cannot use ptrace"
}

# The ways from outside that work here.
ways() {
	! has_ebpf || echo ebpf
	echo ptrace
}

# From here on, lttctf runs without privileges.
become_nobody() {
	local folder

	need_ptrace
	((EUID == 0)) || return 0
	need_command setpriv
	for folder in "$BIN" "$PWD"; do
		while [[ $folder == "$BATS_RUN_TMPDIR"* ]]; do
			chmod a+rx "$folder"
			folder=${folder%/*}
		done
	done
	chown 65534 . "$TEST_RUNDIR"
	AS=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	"${AS[@]}" test -x "$STATIC" || skip "needs root, and a temporary folder that all can enter"
}

# trace_status STATUS ARG...: records @syscalls into ./trace and ./events.json.
trace_status() {
	rm -rf trace moved
	run "-$1" --separate-stderr "${AS[@]}" "$LTTCTF" record -o trace -e @syscalls "${@:2}"
	assert_contains "$stderr" ' 0 lost'
	load_events
}

trace() {
	trace_status 0 "$@"
}

load_events() {
	"$LTTCTF" print --json trace 2>/dev/null >events.json
}

# events PROGRAM: runs jq on the list of events.
events() {
	jq -crs 'def named($name): map(select(.name == $name));
		def begun($call): named("syscall:\($call)_begin") | map(.fields);
		def ended($call): named("syscall:\($call)_end") | map(.fields);
		def calls: map(.name | capture("^syscall:(?<call>.*)_begin$").call);
		'"$1" events.json
}

assert_events() {
	assert_equal "$(events "$1")" "$2"
}

# The calls that strace sees, after the exec that starts the program.
strace_calls() {
	need_command strace
	strace -o /dev/null true || skip "strace does not work here"
	"${AS[@]}" strace -f -qq -o strace.log "$@" >/dev/null
	sed -nE '1d; s/^[0-9]+ +syscall_0x[0-9a-f]+\(.*/unknown/p; s/^[0-9]+ +([a-z0-9_]+)\(.*/\1/p' strace.log
}

# serve COMMAND...: starts the scene `serve`, and sets $TARGET and $PORT.
serve() {
	mkfifo steps replies
	"$@" <steps >replies 3>&- &
	TARGET=$!
	STARTED+=($!)
	exec {STEPS}>steps {REPLIES}<replies
	read -r PORT <&"$REPLIES"
}

step() {
	local reply=

	printf %s "$1" >&"$STEPS"
	until [[ $reply == "done" ]]; do read -r reply <&"$REPLIES"; done
}

# watch PID OPTION...: records it in the background, and sets $TRACER.
watch() {
	"${AS[@]}" "$LTTCTF" record -o trace -p "$@" 2>log.txt 3>&- &
	TRACER=$!
	STARTED+=($!)
	eventually grep -qs '^lttctf: recording ' log.txt
}

stop_watching() {
	kill -TERM "$TRACER"
	wait "$TRACER" || fail "$(<log.txt)"
	stderr=$(<log.txt)
	load_events
}

is_in_call() {
	[[ $(</proc/"$1"/syscall) == "$2 "* ]]
}

# probe_below PID: the lttctf-probe of that command.
probe_below() {
	pgrep -x lttctf-probe -P "$(pgrep -d , -P "$1")"
}

has_links() {
	find "/proc/$1/fd" -lname '*bpf?link*' 2>/dev/null | grep -q .
}

lacks_links() {
	[[ -e /proc/$1 ]] && ! has_links "$1"
}
