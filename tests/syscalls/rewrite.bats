#!/usr/bin/env bats
# @syscalls inside the process: what is recorded, and what is said of the rest.
# shellcheck disable=SC2154,SC2016 # bats sets $output and $stderr, and inner shells expand words.

load rewrite

setup_file() {
	export CALLS=$BATS_FILE_TMPDIR/calls
	compile "$CALLS" calls.c
}

# assert_event NAME FIELDS: FIELDS is a regular expression for all that is in the braces.
assert_event() {
	fields_of "syscall:$1" | grep -qE "^\{ $2 \}$" || fail "no $1 has $2: $(fields_of "syscall:$1")"
}

@test "arguments, results and what the kernel wrote become fields" {
	rewrite -- "$CALLS" fields
	assert_nothing_missed
	assert_event openat_begin 'dirfd = -100, pathname = "file", flags = 0x42, mode = 0600'
	assert_event openat_end 'ret = -1, errno = 2'
	assert_event pread64_begin 'fd = 3, buf = 0x\w+, count = 5, offset = 1'
	assert_event fstat_end 'ret = 0, errno = 0, st_mode = 0100600, st_size = 6'
	assert_event readlink_end 'ret = 4, errno = 0, buf = "file"'
	assert_event pipe2_end 'ret = 0, errno = 0, pipefd0 = 4, pipefd1 = 5'
	assert_event connect_begin 'sockfd = 7, addr = "socket"'
	assert_event getpeername_end 'ret = 0, errno = 0, addr = "soc"'
	assert_event futex_begin 'uaddr = 0x\w+, futex_op = 128, val = 4, timeout_ns = 1234, .*'
	assert_event openat2_begin '.*"file", flags = 0x0, mode = 00?, resolve = 0x4, size = 24'
	assert_event unknown_begin 'number = 999, arg0 = 0x1, .*, arg5 = 0x6'
	assert_event unknown_end 'ret = -1, errno = 38'
	assert_event execve_begin 'pathname = "missing", argc = 2, .*\[0\] = "one", \[1\] = "two" \]'
	assert_event exit_group_begin 'status = 0'
	assert_equal "$(fields_of lttctf:file | grep -c 'fd = [0-9]')" 1
	assert_contains "$(fields_of lttctf:file)" '{ fd = 1, path = '
}

@test "--data keeps the first bytes of a buffer and of a vector" {
	rewrite --data 4 -- "$CALLS" fields
	run -0 "$LTTCTF" print trace -e 'syscall:writev,syscall:pread64'
	assert_contains "$output" '"abcd"'
	assert_contains "$output" '"bcde"'
}

@test "a bad pointer gives EFAULT, as it does untraced" {
	"$CALLS" bad_pointers
	rewrite --data 16 -- "$CALLS" bad_pointers
	assert_equal "$(count 'syscall:open_begin: .*pathname = "\(bad address\)"')" 2
	(($(count 'errno = 14\b') >= 13))
}

@test "each kind of thread and child is followed, and has its own calls" {
	rewrite -- "$CALLS" children
	assert_nothing_missed
	"$LTTCTF" print --json trace >json
	jq -cs 'map(select(.name == "syscall:getsid_begin") | [.fields.pid % 100, .pid, .tid])' json >seen
	assert_equal "$(jq -c 'map(.[0])' seen)" '[1,2,3,4,5,6,7,0,8]'
	assert_equal "$(jq -c '[(map(.[1]) | unique | length), (map(.[2]) | unique | length)]' seen)" '[8,9]'
	# Each of the eight is the result of a call of the parent.
	assert_equal "$(jq -cs 'map(select(.name | test("(clone3?|fork)_end")) | .fields.ret | select(. > 0))' json)" \
		"$(jq -c '.[:8] | map(.[2])' seen)"
}

@test "a thread that libc did not set up runs unharmed, and is reported" {
	rewrite -- "$CALLS" foreign_threads
	assert_equal "$(marks 1) $(marks 2) $(marks 9)" '1 2000 0'
	assert_contains "$stderr" 'calls has a thread that libc did not set up'
}

@test "a futex wait has the stack of the lock call" {
	rewrite --stacks -- "$CALLS" threads
	run -0 "$LTTCTF" print trace -e syscall:futex
	assert_matches "$output" 'pthread_mutex_lock.*wait_for_mutex'
}

@test "a plugin is rewritten at each load, though the process has threads" {
	compile plugin.so plugin.c -shared -fPIC
	PLUGIN=$PWD/plugin.so rewrite -- "$CALLS" threads
	assert_nothing_missed
	assert_equal "$(marks 7)" 2
	assert_contains "$(fields_of syscall:openat_begin)" "$PWD/plugin.so"
}

@test "nothing is rewritten unless a rule names system calls" {
	record -e '*' -- cat /proc/self/maps
	assert_lacks "$output" lttctf-syscalls
	assert_lacks "$output" liblttctf-stubs
	read_trace
	assert_equal "$(count ' syscall:')" 0
	record -e syscall:getsid,syscall:mkdir -- "$CALLS" once
	assert_lacks "$stderr" 'no event matched'
	assert_contains "$stderr" 'recorded by rewriting code'
	read_trace
	assert_equal "$(count ' syscall:') $(count lttctf:syscalls_rewritten)" '2 1'
	record -e syscall:opnat -- true
	assert_contains "$stderr" 'did you mean "syscall:openat"?'
}

@test "a filter on the arguments decides for both halves" {
	rewrite --filter 'pathname == "missing"' -- "$CALLS" fields
	assert_equal "$(grep -oE 'syscall:\w+' events | xargs)" \
		'syscall:openat_begin syscall:openat_end syscall:execve_begin syscall:execve_end'
}

@test "a process that may not change its code runs on, and is reported" {
	cc -o no-exec-memory "$SOURCE/tests/call/programs/no-exec-memory.c"
	./no-exec-memory true || skip "the kernel cannot forbid new code"
	rewrite -- ./no-exec-memory "$CALLS" once
	assert_equal "$(marks 0)" 0
	assert_contains "$stderr" 'calls may not change its own code, so its system calls are not recorded'
}

@test "the cache spares the decoder, and a damaged or shared one is not used" {
	export LTTCTF_CACHE=$PWD/cache
	rewrite -- cat /proc/self/maps
	assert_contains "$output" libZydis
	first=$(fields_of lttctf:syscalls_rewritten)
	rewrite -- cat /proc/self/maps
	assert_lacks "$output" libZydis
	assert_equal "$(fields_of lttctf:syscalls_rewritten) $(stat -c %a cache)" "$first 700"
	for damage in 'truncate -s 1000 "$0"' 'printf "\1" | dd of="$0" bs=1 seek=3200 conv=notrunc,nocreat status=none' \
		'chmod 777 cache'; do
		sh -c "$damage" "$(find cache -size +10k)"
		rewrite -- cat /proc/self/maps
		assert_contains "$output" libZydis
		assert_equal "$(fields_of lttctf:syscalls_rewritten)" "$first"
	done
}

@test "a program that lttctf run starts is rewritten if its session wants system calls by then" {
	"$LTTCTF" create calls -o trace -e syscall:getsid
	"$LTTCTF" start
	"$LTTCTF" run "$CALLS" once
	"$LTTCTF" destroy
	"$LTTCTF" shutdown
	read_trace
	assert_equal "$(marks 0)" 1
}

# assert_same_calls LEAST PROGRAM...: strace and lttctf watch one run.
assert_same_calls() {
	need_command strace
	need_command /usr/bin/python3
	strace -o /dev/null true || skip "strace does not work here"
	# The first run fills the cache, so that the second does not load the decoder.
	record -e syscall:exit -- "${@:2}"
	record -e @syscalls -- strace -ff -i -e raw=futex -o strace "${@:2}"
	assert_nothing_missed
	"$LTTCTF" print --json trace >json
	compared=$(/usr/bin/python3 "$SOURCE/tests/syscalls/same-calls.py" json strace.*)
	((compared >= $1)) || fail "only $compared calls were compared"
}

@test "ls and git make the calls that strace sees" {
	need_command git
	assert_same_calls 100 sh -c 'ls -l "$0"; git init -q . && git status' "$INPUTS"
}

@test "python3 makes the calls that strace sees" {
	assert_same_calls 50 /usr/bin/python3 -S -c '
import _thread, os, zlib
done = _thread.allocate_lock()
done.acquire()
_thread.start_new_thread(lambda: (os.listdir("/"), done.release()), ())
done.acquire()
while len(os.listdir("/proc/self/task")) > 1: os.sched_yield()'
}
