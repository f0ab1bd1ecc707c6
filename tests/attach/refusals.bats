#!/usr/bin/env bats
# What cannot be attached to is refused untouched, with the cause and the way out.
# shellcheck disable=SC2016,SC2154 # The dollar signs are a command's, and bats sets $output.
# shellcheck disable=SC2030,SC2031,SC2103,SC2153 # Each test has its own folder and process.

load inject

setup_file() {
	[[ $(uname -m) != x86_64 ]] || compile_common
}

is_in_state() {
	grep -q "^State:.$2" "/proc/$1/status"
}

@test "a process that does not exist, a zombie and a thread are refused" {
	run "-$GONE" "$ATTACHER" 2147483647 "$STAND_IN"
	assert_contains "$output" 'process 2147483647 does not exist'
	start_asleep "$BIN/situations" zombie
	read -r child _ <"/proc/$PID/task/$PID/children" || true
	soon is_in_state "$child" Z
	run "-$GONE" "$ATTACHER" "$child" "$STAND_IN"
	assert_contains "$output" "is a zombie until its parent (pid $PID) waits"
	start_asleep "$BIN/situations" choice
	thread=$(find "/proc/$PID/task" -mindepth 1 -maxdepth 1 ! -name "$PID" -printf '%f\n' -quit)
	run "-$NOT_A_PROCESS" "$ATTACHER" "$thread" "$STAND_IN"
	assert_contains "$output" "use the id of its process, $PID"
}

@test "lttctf's own processes are refused" {
	cp "$BIN/situations" lttctf-sessiond
	start_asleep ./lttctf-sessiond
	assert_refused "$OWN" 'is part of lttctf'
}

@test "another user's process, and one that is not dumpable, need root" {
	need_root
	open_to_all
	start_asleep "$BIN/situations"
	run "-$NOT_PERMITTED" "${AS_NOBODY[@]}" ./attacher "$PID" "$STAND_IN"
	assert_contains "$output" 'belongs to the user root; run lttctf with sudo'
	start_asleep "${AS_NOBODY[@]}" "$BIN/situations" not-dumpable
	run "-$NOT_PERMITTED" "${AS_NOBODY[@]}" ./attacher "$PID" "$STAND_IN"
	assert_contains "$output" 'is not dumpable'
	attach
}

@test "a filter that keeps lttctf from ptrace is named" {
	start_asleep "$BIN/situations"
	run "-$NO_PTRACE" "$BIN/situations" no-ptrace "$ATTACHER" "$PID" "$STAND_IN"
	assert_contains "$output" 'a seccomp filter forbids lttctf to use ptrace'
}

@test "another tracer is named" {
	need_command strace
	strace -o /dev/null true || skip "strace does not work here"
	start strace -o /dev/null "$BIN/situations"
	tracer=$PID
	read -r PID _ <"/proc/$PID/task/$PID/children" || true
	STARTED+=("$PID")
	run "-$TRACED" "$ATTACHER" -d "$PID" "$STAND_IN"
	assert_contains "$output" "is being traced by strace (pid $tracer)"
}

@test "a stopped process is refused, and stays stopped" {
	start_asleep "$BIN/situations"
	kill -STOP "$PID"
	soon is_in_state "$PID" T
	run "-$STOPPED" "$ATTACHER" -d "$PID" "$STAND_IN"
	assert_contains "$output" "kill -CONT $PID"
	is_in_state "$PID" T
}

@test "a process that is stopped in the middle of an attach stays stopped, and then goes on" {
	for n in 1 2 8 11; do
		start_asleep "$BIN/situations"
		"$ATTACHER" -d -p 60000 -n "$n" -s 19 "$PID" "$STAND_IN" 3>&- &
		attacher=$!
		soon is_in_state "$PID" T
		kill -CONT "$PID"
		wait "$attacher" || true
		attach
		finish
	done
}

@test "a seccomp filter is refused, unless the user says to go on" {
	start_asleep "$BIN/situations" no-memfd
	assert_refused "$SECCOMP" 'add --despite-seccomp'
	attach
}

@test "a seccomp filter is found behind a long list of groups" {
	need_root
	start_asleep setpriv --groups "$(seq -s , 100000 102000)" "$BIN/situations" no-memfd
	assert_refused "$SECCOMP" 'add --despite-seccomp'
}

@test "a static program is refused, and told what still works" {
	compile static situations.c -static
	start_asleep ./static
	assert_refused "$UNSUPPORTED" 'is statically linked'
	assert_contains "$output" 'lttctf report cpu -p'
}

@test "a musl program is refused, and what the message offers works" {
	need_command musl-gcc
	echo 'int main(void) { puts("ready"); fflush(stdout); return pause(); }' |
		musl-gcc -include stdio.h -include unistd.h -o musl -x c -
	start_asleep ./musl
	assert_refused "$UNSUPPORTED" 'uses musl'
	run -0 "$LTTCTF" report threads -p "$PID"
	assert_matches "$output" "musl\[$PID] +pause"
}

# A writer that does not block would fail if it came during the pause.
@test "a thread that is opening a FIFO is left alone, until it has opened it" {
	mkfifo fifo
	start_asleep sh -c 'echo ready; read -r line <fifo; echo "$line"'
	assert_refused "$NO_SAFE_MOMENT" '1 in a system call that cannot be paused' -d -p 60000
	assert_contains "$output" 'try again when one has moved on'
	exec {writer}>fifo
	soon grep -qs '^0 ' "/proc/$PID/syscall"
	attach
	echo opened >&"$writer"
	soon has_said opened
}

@test "a 32-bit program is refused" {
	echo '.globl _start; _start: mov $29, %eax; int $0x80' | as --32 -o small.o # pause()
	ld -m elf_i386 -o small small.o
	./small 2>/dev/null 3>&- &
	PID=$!
	STARTED+=("$PID")
	soon eval '[[ ! -e /proc/$PID/exe || /proc/$PID/exe -ef small ]]'
	[[ -e /proc/$PID/exe ]] || skip "this kernel runs only x86-64 programs"
	run "-$UNSUPPORTED" "$ATTACHER" "$PID" "$STAND_IN"
	assert_contains "$output" 'is a 32-bit program'
}

@test "a glibc that is older than the shim needs is refused" {
	sed 's/GLIBC_2\.34/GLIBC_2.99/' "$STAND_IN" >newer.so
	start_asleep "$BIN/situations"
	STAND_IN=newer.so assert_refused "$UNSUPPORTED" 'has a glibc older than 2.99'
}

@test "a shim with no entry, as of an earlier release, is refused" {
	cc -shared -o liblttctf-preload.so -x c /dev/null
	start_asleep env LD_PRELOAD="$PWD/liblttctf-preload.so" "$BIN/situations"
	assert_refused "$UNSUPPORTED" 'has the shim of an earlier release'
}

@test "a check says what is mapped already, and touches nothing" {
	start_asleep "$BIN/situations"
	assert_refused 0 'rundir=.' -c -d
	start_asleep env LD_PRELOAD="$SHIM" "$BIN/situations"
	assert_refused 0 "rundir=$LTTCTF_RUNDIR." -c -d
}

@test "a failure of dlopen or of the entry is explained, and the process goes on" {
	start_asleep "$BIN/situations"
	echo 'int absent(void); int lttctf_attach(void) { return absent(); }' |
		cc -shared -fPIC -o broken.so -x c -
	run "-$FAILED" "$ATTACHER" -d -p 60000 "$PID" broken.so
	assert_contains "$output" 'undefined symbol: absent'
	run "-$FAILED" "$ATTACHER" -d -p 60000 "$PID" "$STAND_IN" RESULT=-28
	assert_contains "$output" 'cannot make its buffers: No space left on device'
	run "-$UNSUPPORTED" "$ATTACHER" -d -p 60000 "$PID" "$STAND_IN" RESULT=-93
	assert_contains "$output" 'has the shim of another release'
	attach
}

@test "a process that can neither read the shim nor hold a copy is refused" {
	need_root
	open_to_all
	install -m 600 "$STAND_IN" secret.so
	start_asleep prlimit --fsize=1000 "${AS_NOBODY[@]}" "$BIN/situations"
	STAND_IN=secret.so assert_refused "$UNSUPPORTED" 'its limit on the size of files is too low' -d
	start_asleep "${AS_NOBODY[@]}" "$BIN/situations" no-memfd
	run "-$FAILED" "$ATTACHER" -d -p 60000 "$PID" secret.so
	assert_contains "$output" 'could not make a copy (Operation not permitted)'
}
