#!/usr/bin/env bats
# System calls of programs that lttctf starts, by eBPF and by ptrace.
# shellcheck disable=SC2016,SC2154 # jq has variables too, and bats sets $stderr.

load outside

# The events between the two marks of the scene `work`, without the addresses in them.
work_events() {
	events 'map(select(.name | startswith("syscall:")) | [.name, (.fields | del(.buf, .iov, .rem))]) |
		(map(.[1].pathname) | [index("/begin"), index("/end")]) as [$from, $to] | .[$from:$to][]'
}

assert_calls_as_strace() {
	diff <(strace_calls "$STATIC" family | grep -vx futex | sort) <(events 'calls[]' | grep -vx futex | sort)
	assert_events '[begun("execve")[] | [.pathname, .argv]]' "[[\"$STATIC\",[\"child\",\"work\"]]]"
	assert_events 'begun("openat") | map(select(.pathname == "/no/such/untouched")) | length' 2
	assert_events 'named("lttctf:process") | map(.fields.argv[1]) | unique' '["family","work"]'
	assert_events 'named("lttctf:syscalls_by") | map(.fields.way)' "[\"$1\"]"
	assert_contains "$stderr" "system calls are recorded by $1, which adds"
	read_trace
}

@test "eBPF sees the calls that strace sees in a static program, its thread and its child" {
	need_ebpf
	trace -- "$STATIC" family
	assert_calls_as_strace eBPF
}

@test "without privileges, ptrace sees them" {
	become_nobody
	trace -- "$STATIC" family
	assert_calls_as_strace ptrace
}

@test "all ways give the same events, with paths, addresses and data" {
	local way

	need_ptrace
	trace --data 8 --syscalls-by rewrite -- "$DYNAMIC" work
	assert_events 'named("lttctf:syscalls_by")' '[]'
	work_events >rewrite.txt
	for way in $(ways); do
		trace --data 8 --syscalls-by "$way" -- "$DYNAMIC" work
		diff rewrite.txt <(work_events)
	done
	assert_events 'ended("writev") + ended("recvmsg") | map(.data)' '["two part","request"]'
	assert_events 'ended("accept") + ended("getpeername") | map(.addr)' '["client","socket"]'
	assert_events 'begun("access")[-2].pathname' '(bad address)'
	assert_events 'begun("unknown") | map([.number, .arg5])' '[[400,6]]'
}

@test "a Go program's calls on files are those that strace sees, however it is linked" {
	local way

	need_command go
	need_ptrace
	export GOCACHE=$BATS_FILE_TMPDIR/go-cache
	go build -o static-go "$INPUTS/outside.go"
	go build -buildmode=pie -o dynamic-go "$INPUTS/outside.go"
	strace_calls ./static-go | grep -xE 'openat|read|write|unlinkat|close' | sort >expected
	for way in $(ways); do
		trace --syscalls-by "$way" -- ./static-go
		diff <(grep -vxE 'read|write' expected) <(events 'calls[]' | grep -xE 'openat|unlinkat|close' | sort)
		assert_events 'begun("openat")[-1].pathname' /no/such/constant
	done
	trace -- ./dynamic-go
	assert_events 'begun("unlinkat") | map(.pathname) | sort' '["file-0","file-1","file-2","file-3"]'
	become_nobody
	trace -- ./static-go
	assert_events 'begun("unlinkat") | length' 4
}

@test "a futex wait has its stack, and with --stacks each call has" {
	local way

	need_ptrace
	for way in $(ways); do
		trace --syscalls-by "$way" -- "$STATIC" wait
		run -0 "$LTTCTF" print -e syscall:futex trace
		assert_matches "$output" 'wait_for_condition .*main '
		trace --syscalls-by "$way" --stacks -- "$STATIC" work
		run -0 "$LTTCTF" print -e syscall:listen trace
		assert_matches "$output" 'use_sockets .*work .*main '
	done
}

@test "patterns and filters choose calls, and inherited descriptors have their paths" {
	local way

	need_ptrace
	for way in $(ways); do
		rm -rf trace
		"$LTTCTF" record -o trace --syscalls-by "$way" -e syscall:write --filter 'count < 10' -- \
			"$STATIC" work >output.txt
		load_events
		assert_events 'calls' '["write"]'
		assert_events 'named("lttctf:file") | map([.fields.fd, .fields.path])' "[[1,\"$PWD/output.txt\"]]"
		trace --syscalls-by "$way" --filter 'errno == 14' -- "$STATIC" work
		assert_events 'map(.name | select(startswith("syscall:")))' '["syscall:access_end"]'
	done
}

@test "an exec by another thread than the first goes on in the new program" {
	local way

	need_ptrace
	for way in $(ways); do
		trace --syscalls-by "$way" -- "$STATIC" exec "$DYNAMIC" work
		assert_events 'named("syscall:listen_begin") | map([.procname, .pid == .tid])' '[["dynamic",true]]'
	done
}

@test "a call that seccomp refuses is recorded, though the kernel shows only its exit" {
	local way

	need_ptrace
	for way in $(ways); do
		trace --syscalls-by "$way" -- "$STATIC" refused
		assert_events '[begun("rmdir")[].pathname, ended("rmdir")[].errno]' '["/refused",33]'
	done
}

@test "a wait that the kernel resumes after a stop keeps its name, and has its result" {
	local way

	need_ptrace
	for way in $(ways); do
		rm -rf trace
		"$LTTCTF" record -o trace --syscalls-by "$way" -e syscall:poll -- "$STATIC" resume
		load_events
		assert_events 'ended("poll") | map([.ret, .errno])' '[[-1,516],[1,0]]'
		report summary trace
		assert_query '.failures | length' 0
	done
}

@test "a 32-bit call is not taken for the 64-bit one of its number" {
	local way

	need_ptrace
	"$STATIC" old || skip "this x86-64 kernel has no 32-bit calls"
	for way in $(ways); do
		trace --syscalls-by "$way" -- "$STATIC" old
		assert_events '[begun("unknown")[].number, (begun("writev") | length)]' '[20,0]'
		assert_contains "$stderr" 'static makes 32-bit system calls'
	done
}

@test "between rewritten and static programs, each call is recorded once" {
	need_ebpf
	trace -- sh -c '"$0" work && "$1" exec "$0" work && "$1" work' "$DYNAMIC" "$STATIC"
	assert_events 'named("syscall:listen_begin") | map(.procname)' '["dynamic","dynamic","static"]'
	assert_events 'named("syscall:arch_prctl_begin") | map(.procname)' '["static","dynamic","static"]'
	trace -- sh -c '"$0" work' "$DYNAMIC"
	assert_lacks "$stderr" eBPF
}

@test "lttctf's own calls in the program are left out" {
	local way

	need_ptrace
	for way in $(ways); do
		trace --syscalls-by "$way" -e @files -- "$DYNAMIC" work
		assert_events '[begun("openat")[].pathname | select(test("control|buffer-|draft-"))]' '[]'
		assert_events '[begun("rename"), named("libc:rename_begin")] | map(length)' '[1,1]'
	done
}

@test "without eBPF, a static program that a rewritten one runs is said to be unseen" {
	become_nobody
	trace -- sh -c '"$0" work; true' "$STATIC"
	assert_contains "$stderr" 'runs static, whose system calls are not recorded, because it is statically linked'
	assert_contains "$stderr" '--syscalls-by outside records them'
	trace --syscalls-by outside -- sh -c '"$0" work; true' "$STATIC"
	assert_events 'begun("listen") | length' 1
}

@test "a way that cannot work is refused before the program runs" {
	become_nobody
	run -125 "${AS[@]}" "$LTTCTF" record -o trace -e @syscalls --syscalls-by ebpf -- touch ran
	assert_matches "$output" 'system calls cannot be recorded, because eBPF (needs root|was left out)'
	run -125 "$LTTCTF" record -o trace -e @syscalls --syscalls-by rewrite -- "$STATIC" work
	assert_contains "$output" 'static is statically linked, so its system calls cannot be rewritten'
	run -125 "$LTTCTF" record -o trace -e @syscalls --syscalls-by magic -- touch ran
	assert_contains "$output" 'choose auto, rewrite, ebpf, ptrace or outside'
	[[ ! -e ran && ! -e moved && ! -e trace ]]
}

@test "under ptrace, signals, stops and the exit status are as untraced" {
	become_nobody
	run -129 "$STATIC" signals
	trace_status 129 -- "$STATIC" signals
	assert_events 'ended("rt_sigreturn") | map(.ret)' '[0,0]'
}

@test "under ptrace, a debugger gets the processes that it asks for" {
	become_nobody
	trace -- "$STATIC" debug
	assert_contains "$stderr" 'static is taken over by a debugger'
}

@test "under ptrace, a set-user-id program keeps its privileges" {
	need_root
	become_nobody
	install -o 65533 -m 4755 "$STATIC" privileged
	[[ $("${AS[@]}" ./privileged user) == 65533 ]] || skip "the file system ignores set-user-id"
	trace -- "$STATIC" exec ./privileged user
	assert_equal "$output" 65533
	assert_contains "$stderr" 'runs ./privileged, which would lose its privileges under ptrace'
	for path in /proc/self/fd/90 /dev/fd/90; do
		trace -- "$STATIC" descriptor privileged "$path" user
		assert_equal "$output" 65533
	done
	trace -- "$STATIC" secret ./privileged user
	assert_equal "$output" 65533
	assert_contains "$stderr" 'static hides which program it runs'
	assert_contains "$stderr" 'memory that could not be read from outside'
	run -0 --separate-stderr "${AS[@]}" "$LTTCTF" record -o direct -e @syscalls -- ./privileged user
	assert_equal "$output" 65533
	assert_contains "$stderr" 'would lose its privileges under ptrace'
}

is_untraced() {
	grep -qx 'TracerPid:.0' "/proc/$1/status"
}

@test "the program runs on if lttctf or its probe is killed" {
	local program victim

	need_ptrace
	for victim in command probe; do
		rm -rf trace steps replies
		serve env TMPDIR="$PWD" "$LTTCTF" record -o trace -e @syscalls --syscalls-by ptrace -- "$STATIC" serve
		program=$(pgrep -x static -P "$(pgrep -d , -P "$TARGET")")
		STARTED+=("$program")
		run -1 is_untraced "$program"
		if [[ $victim == command ]]; then kill -KILL "$TARGET"; else kill -KILL "$(probe_below "$TARGET")"; fi
		eventually is_untraced "$program"
		step w
		exec {STEPS}>&-
		wait "$TARGET" || [[ $victim == command ]]
	done
}
