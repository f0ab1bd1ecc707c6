#!/usr/bin/env bats
# System calls of running processes, with -p and in named sessions.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # jq has variables too, and the helpers share some.

load outside

@test "-p records a process, its new threads and its children, and loads nothing into it" {
	need_ebpf
	serve "$DYNAMIC" serve
	eventually is_in_call "$TARGET" 0
	watch "$TARGET" -e @syscalls
	"$STATIC" work
	step w && step t && step c
	run -1 grep lttctf "/proc/$TARGET/maps"
	stop_watching
	step w
	assert_events '[calls[0], begun("read")[0].fd, ended("read")[0].ret]' '["read",0,1]'
	assert_events 'named("syscall:listen_begin") | map([.pid, .tid != .pid])' "[[$TARGET,true]]"
	assert_events 'named("syscall:access_begin")[-1] | [.fields.pathname, .procname]' '["/child","dynamic"]'
	assert_events 'named("lttctf:file") | map(.fields.path | select(endswith("/log")))' "[\"$PWD/log\"]"
	assert_events 'named("lttctf:socket") | map(.fields | [.server, if .server == 1 then .local_addr else .addr end])' \
		"[[0,\"127.0.0.1:$PORT\"],[1,\"127.0.0.1:$PORT\"]]"
	read_trace
}

@test "--no-follow leaves the children out" {
	need_ebpf
	serve "$STATIC" serve
	watch "$TARGET" -e @syscalls --no-follow
	step c
	stop_watching
	assert_events '[begun("wait4"), begun("access")] | map(length)' '[1,0]'
}

@test "ids are those of lttctf's pid namespace, whichever the program is in" {
	need_ebpf
	unshare --pid --fork --mount-proc true || skip "cannot make namespaces"
	serve unshare --pid --fork --kill-child "$STATIC" serve
	watch "$TARGET" -e @syscalls
	step w
	stop_watching
	assert_events 'named("syscall:write_begin") | map(.pid) | unique' "[$(pgrep -P "$TARGET")]"
	AS=(unshare --pid --fork --mount-proc)
	trace -- "$STATIC" family
	assert_events 'named("syscall:listen_begin") | map(.pid < 100)' '[true,true]'
}

@test "what finds no room in the kernel's ring is counted exactly" {
	local probe stored

	need_ebpf
	serve "$STATIC" serve 30000
	watch "$TARGET" -e syscall:getppid --buffer-size 64K
	probe=$(probe_below "$TRACER")
	STARTED+=("$probe")
	kill -STOP "$probe"
	step f
	kill -CONT "$probe"
	stop_watching
	stored=$(grep -c syscall:getppid events.json)
	assert_contains "$stderr" 'did not keep up with the system calls'
	assert_equal $((stored + $(closing_count lost))) 60000
}

@test "a program that has executed another before the probe looks keeps its own name and arguments" {
	local probe

	need_ebpf
	serve sh -c 'echo 0; read -r _; exec "$0" exec "$1" serve' "$STATIC" "$DYNAMIC"
	# Perf events would tell of each exec too.
	cc -o refuse "$SOURCE/tests/probe/programs/events-refused.c"
	AS=(./refuse)
	watch "$TARGET" -e @syscalls
	probe=$(probe_below "$TRACER")
	STARTED+=("$probe")
	kill -STOP "$probe"
	echo >&"$STEPS"
	step w
	kill -CONT "$probe"
	stop_watching
	assert_events 'named("syscall:arch_prctl_begin") | map(.procname)' '["static","dynamic"]'
	assert_events 'named("lttctf:process") | map(.fields.argv[1])' '["-c","exec","serve"]'
}

@test "without eBPF, -p is refused before the process is touched" {
	become_nobody
	serve "${AS[@]}" "$DYNAMIC" serve
	run -125 "${AS[@]}" "$LTTCTF" record -o trace -e @syscalls,@memory -p "$TARGET"
	assert_matches "$output" 'system calls cannot be recorded, because eBPF (needs root, or CAP_BPF|was left out)'
	assert_equal "$(grep -c 'because eBPF' <<<"$output")" 1
	run -125 "${AS[@]}" "$LTTCTF" record -o trace -e @syscalls --syscalls-by ptrace -p "$TARGET"
	assert_contains "$output" 'only eBPF can record'
	run -1 grep lttctf "/proc/$TARGET/maps"
	[[ ! -e trace ]]
}

session() {
	HAS_SESSION=yes
	"${AS[@]}" "$LTTCTF" "$@" 3>&-
}

@test "a session takes by eBPF only what was not rewritten, and only while that is wanted" {
	local probe

	need_ebpf
	serve "$LTTCTF" run -- "$DYNAMIC" serve
	session create main -o trace -e @syscalls {STEPS}>&-
	session start
	probe=$(pgrep -x lttctf-probe -P "$(session list --json | jq .daemon_pid)")
	has_links "$probe"
	step t
	exec {STEPS}>&-
	wait "$TARGET"
	eventually lacks_links "$probe"
	session run -- "$DYNAMIC" work
	session run -- "$STATIC" work
	session destroy
	load_events
	assert_events 'named("syscall:listen_begin") | map(.procname)' '["dynamic","dynamic","static"]'
}

@test "without privileges, a session takes a static program by ptrace, and lets it go at its stop" {
	become_nobody
	session create main -o trace -e @syscalls
	session start
	serve "${AS[@]}" "$LTTCTF" run -- "$STATIC" serve
	step t
	session stop
	step t
	grep -x 'TracerPid:.0' "/proc/$TARGET/status"
	session destroy
	load_events
	assert_events 'begun("listen") | length' 2
}
