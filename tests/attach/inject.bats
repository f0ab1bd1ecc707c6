#!/usr/bin/env bats
# A thread that is made to load the shim notices nothing.
# shellcheck disable=SC2016,SC2154 # The dollar signs are a command's, and bats sets $output.
# shellcheck disable=SC2030,SC2031,SC2103,SC2153 # Each test has its own folder and process.

load inject

setup_file() {
	[[ $(uname -m) == x86_64 ]] || return 0
	compile_common
	compile "$BIN/registers" registers.c -mxsave
	compile "$BIN/waiter" waiter.c
	compile "$BIN/loops" loops.c
	compile "$BIN/own-allocator" situations.c -O2 -DOWN_ALLOCATOR
}

need_xsave() {
	grep -qw xsave /proc/cpuinfo || skip "needs an x86-64 processor with XSAVE"
}

entries() {
	wc -l <entered
}

# Its mask is the last thing that the stub restores.
has_resumed() {
	grep -q '^SigBlk:.0000000000000[02]0[01]$' "/proc/$PID/status"
}

is_waiting_again() {
	is_asleep && has_resumed
}

is_in_pause() {
	grep -qs '^34 ' /proc/"$PID"/task/*/syscall
}

has_woken() {
	(($(grep -c woken out) == $1))
}

now_ms() {
	awk '{ printf "%d\n", $1 * 1000 }' /proc/uptime
}

@test "registers, the red zone, errno, dlerror, the mask and the alternate stack are kept" {
	need_xsave
	for way in spin nanosleep ppoll epoll; do
		start "$BIN/registers" "$way"
		attach
		attach
		attach
		finish intact
	done
	assert_equal "$(entries)" 12
}

@test "no wait fails or ends early" {
	for call in nanosleep poll ppoll select epoll_wait epoll_pwait sigtimedwait sem_clockwait \
		recv read sigsuspend pause; do
		mkdir "$call" && cd "$call"
		start_asleep "$BIN/waiter" "$call" 100
		attach
		attach
		echo "$PID" >pid
		cd ..
	done
	sleep 0.2 # so that most of the interrupted waits have ended, and been checked
	for call in */; do
		cd "$call"
		PID=$(<pid)
		finish intact
		cd ..
	done
}

@test "a sleep goes on towards the same end" {
	start_asleep "$BIN/waiter" nanosleep 1000000
	attach
	soon is_waiting_again
	assert_equal "$(cut -d ' ' -f 1 "/proc/$PID/syscall")" 219 # restart_syscall
}

# The timeout that epoll_wait or sigtimedwait was last called with.
timeout_ms() {
	local number pointer value

	read -r number _ _ pointer value _ <"/proc/$PID/syscall"
	if ((number == 232)); then
		echo $((value))
	else
		dd if="/proc/$PID/mem" bs=1 skip=$((pointer)) count=16 status=none | od -An -tu8 |
			awk '{ printf "%d\n", $1 * 1000 + $2 / 1e6 }'
	fi
}

@test "epoll_wait and sigtimedwait go on with what is left of their timeouts" {
	grep -qs exec_start /proc/self/sched || skip "cannot use ptrace with /proc/PID/sched"
	for call in epoll_wait sigtimedwait; do
		# The scheduler forgets when a thread last ran, if it moves it to another processor.
		for _ in {1..30}; do
			begin=$(now_ms)
			start_asleep "$BIN/waiter" "$call" 1000000
			sleep 0.2
			attach
			soon is_waiting_again
			taken=$((1000000 - $(timeout_ms)))
			((taken <= $(now_ms) - begin + 20)) || fail "$call lost $taken ms"
			finish intact
			((taken < 50)) || break
		done
		((taken >= 50))
	done
}

@test "a blocking transfer is not cut short" {
	for call in write writev sendmsg recv-all; do
		start "$BIN/waiter" "$call" 1
		attach
		attach
		attach
		finish intact
	done
	start "$BIN/waiter" read-zeros 0
	attach
	finish intact
}

@test "a signal that comes during the pause interrupts the call, as it would have" {
	for call in nanosleep poll ppoll select epoll_wait epoll_pwait sigtimedwait recv read \
		sigsuspend pause; do
		start_asleep "$BIN/waiter" "$call" 1000000
		attach SIGNAL=10
		soon has_said woken
		finish handled woken intact
	done
}

@test "a handler with SA_RESTART restarts read, but not poll" {
	start_asleep "$BIN/waiter" read 0 restart
	attach SIGNAL=10
	soon has_said handled
	soon is_waiting_again
	finish handled intact
	start_asleep "$BIN/waiter" poll 1000000 restart
	attach SIGNAL=10
	soon has_said woken
}

@test "a signal after any call of ptrace wakes the thread, and an ignored one does not" {
	for call in epoll_wait read; do
		start_asleep "$BIN/waiter" "$call" 1000000
		for ((n = 1; ; n++)); do
			rm -f acted
			"$ATTACHER" -d -p 60000 -n "$n" -s 10 "$PID" "$STAND_IN"
			[[ -e acted ]] || break
			soon has_woken "$n"
			soon is_waiting_again
			"$ATTACHER" -d -p 60000 -n "$n" -s 28 "$PID" "$STAND_IN" # SIGWINCH
			soon is_waiting_again
		done
		((n > 10))
		kill "$PID"
		wait "$PID"
		assert_equal "$(sort out | uniq -c | xargs)" "$((n - 1)) handled 1 intact 1 ready $((n - 1)) woken"
	done
}

# kill_after_each_call OPTION WAY: a new process each time, which is then attached to in full.
kill_after_each_call() {
	local n

	for ((n = 1; ; n++)); do
		rm -f acted
		start "$BIN/registers" "$2"
		"$ATTACHER" -d -p 60000 -n "$n" "$1" "$PID" "$STAND_IN" || true
		attach
		finish intact
		[[ -e acted ]] || break
	done
	((n > 10))
}

@test "lttctf can be killed after any call of ptrace" {
	need_xsave
	kill_after_each_call -k epoll
}

@test "the child that calls ptrace can be killed after any of them too" {
	need_xsave
	kill_after_each_call -K nanosleep
	kill_after_each_call -K ppoll
}

@test "the thread that restarts exactly is chosen, and no other is woken" {
	start_asleep "$BIN/situations" choice
	mapfile -t others < <(grep -L '^Name:.idle' /proc/"$PID"/task/*/status)
	before=$(grep ^voluntary "${others[@]}")
	attach
	assert_equal "$(<entered)" idle
	assert_equal "$(grep ^voluntary "${others[@]}")" "$before"
}

@test "threads that loop in malloc, dlopen and signal handlers go on" {
	for kind in malloc dlopen signals; do
		start "$BIN/loops" "$kind"
		attach
		kill -USR1 "$PID"
		soon has_said alive
		finish alive
	done
}

@test "a process with no safe moment is given up without a pause, and without using up the patience" {
	while read -r situation reason; do
		start_asleep "$BIN/situations" "$situation"
		assert_refused "$NO_SAFE_MOMENT" "$reason" -d -p 1000000
		assert_contains "$output" "lttctf report threads -p $PID"
	done <<-EOF
		deadlock 1 waiting for a lock
		handler 1 in a signal handler
		callback 1 in a function that libc called back
		loader 2 inside the dynamic loader
	EOF
}

@test "a thread in code that was mapped during the search is not taken for safe" {
	echo 'void spin(void) { __asm__("xor %%ebp, %%ebp; 1: jmp 1b" ::: "rbp"); }' |
		cc -O2 -fomit-frame-pointer -shared -fPIC -o spin.so -x c -
	start "$BIN/situations" callback-in-new-library
	run "-$NO_SAFE_MOMENT" "$ATTACHER" -d -p 200 -n 1 -s 10 "$PID" "$STAND_IN"
	[[ -e acted && ! -e entered ]]
}

@test "a child that has inherited a lock of the loader is left alone" {
	start "$BIN/situations" forked-in-loader
	read -r PID _ <"/proc/$PID/task/$PID/children" || true
	STARTED+=("$PID")
	soon is_asleep
	assert_refused "$NO_SAFE_MOMENT" 'kept out of it by a lock' -d -p 60000
}

@test "a signal handler that has only interrupted a wait is safe" {
	start_asleep "$BIN/situations" handler-of-wait
	attach
}

@test "a coroutine's stack is left alone" {
	for situation in coroutine coroutine-on-main-stack; do
		start_asleep "$BIN/situations" "$situation"
		run "-$NO_SAFE_MOMENT" "$ATTACHER" -d -p 1000000 "$PID" "$STAND_IN"
		assert_contains "$output" coroutine
	done
}

@test "a small stack is enough, and one that is nearly full is left alone" {
	start_asleep "$BIN/situations" full-stack
	run "-$NO_SAFE_MOMENT" "$ATTACHER" -d -p 60000 "$PID" "$STAND_IN"
	assert_contains "$output" '1 nearly out of stack'
	start_asleep "$BIN/situations" small-stack
	attach
	assert_equal "$(<entered)" small
}

@test "an executable with its own allocator is attached to only while it waits outside that" {
	start_asleep "$BIN/own-allocator" in-malloc
	assert_refused "$NO_SAFE_MOMENT" 'inside the allocator' -d -p 60000
	start "$BIN/own-allocator" busy
	run "-$NO_SAFE_MOMENT" "$ATTACHER" -d -p 200 "$PID" "$STAND_IN"
	kill "$PID"
	[[ ! -e entered ]]
	start_asleep "$BIN/own-allocator" idle
	attach
}

@test "a Go program with cgo is attached to on a stack of the system" {
	need_command go
	GOCACHE=$PWD/cache CGO_ENABLED=1 \
		go build -o with-cgo "$INPUTS/with-cgo.go"
	start ./with-cgo
	attach
	attach
	finish intact
}

@test "a process whose main thread has ended is attached to" {
	start_asleep "$BIN/situations" main-ended
	attach
	assert_equal "$(<entered)" idle
	start_asleep "$BIN/situations" main-ended
	record -p "$PID" --despite-seccomp -e @files --duration 10ms
	grep -q 'origin = "attach"' trace/*/metadata
}

# The last bytes of the loader's code in the process, in hexadecimal.
end_of_loader() {
	local end

	end=$(awk '$2 == "r-xp" && $6 ~ /ld-linux/ { sub(/.*-/, "", $1); print $1 }' "/proc/$PID/maps")
	dd if="/proc/$PID/mem" bs=1 skip=$((0x$end - 32)) count=32 status=none | od -An -v -tx1 | tr -d ' \n'
}

@test "the stub works from the loader's padding, with the real shim" {
	start_asleep "$BIN/situations" no-room libc.so.6
	! has_said 'cannot write to code' || skip "cannot use ptrace's rights to write to code"
	size=$(readelf -lW /lib64/ld-linux-x86-64.so.2 | awk '/LOAD.*R E/ { print $6 }')
	(((-size & 4095) >= 1024)) || skip "this x86-64 loader has no room after its code"
	assert_matches "$(end_of_loader)" '^0{64}$'
	for _ in 1 2; do
		record -p "$PID" --despite-seccomp -e @files --duration 10ms
		grep -q 'origin = "attach"' trace/*/metadata
	done
	assert_matches "$(end_of_loader)" '[1-9a-f]'
	soon is_in_pause
	finish
}

@test "the stub works from the padding of the other modules, and a process with no room is refused" {
	full=libc.so.6
	for module in ld-linux-x86-64.so.2 program linux-vdso.so.1; do
		full+=" $module"
		start_asleep "$BIN/situations" no-room "$full"
		! has_said 'cannot write to code' || skip "cannot use ptrace's rights to write to code"
		# How much room the others have depends on the system.
		run "$ATTACHER" -d -p 60000 "$PID" "$STAND_IN"
		((status == 0)) || assert_contains "$output" 'has no room after its code'
		((status != 0)) || attach
		soon is_in_pause
		finish
	done
	assert_equal "$status" "$UNSUPPORTED"
}

@test "a second libc, as dlmopen and LD_AUDIT load, is not taken for the program's" {
	start_asleep "$BIN/situations" second-libc
	attach
	soon is_in_pause
	start_asleep "$BIN/situations" thread-of-second-libc
	rm entered
	assert_refused "$NO_SAFE_MOMENT" '1 inside libc' -d -p 60000
}

@test "a thread that is cancelled during the pause runs its cleanup" {
	start "$BIN/situations" cancel
	soon is_in_pause
	attach
	soon has_said joined
	has_said 'cleaned up'
}

@test "no child is forked while the shim is half loaded" {
	start "$BIN/situations" fork
	attach
	finish
}

@test "a process that executes another program meanwhile is attached to as that" {
	start "$BIN/situations" exec "$BIN/waiter" pause 0
	attach
	assert_equal "$(tail -n 1 entered)" waiter
	soon is_in_pause
	finish ready intact
}

@test "attachers that come at once load one shim, and leave one page and no descriptor" {
	start_asleep "$BIN/waiter" poll 1000000
	descriptors=$(ls "/proc/$PID/fd")
	for copy in 1 2 3 4; do
		mkdir "$copy" && cp "$STAND_IN" "$copy"
		"$ATTACHER" -d -p 60000 "$PID" "$copy/liblttctf-preload.so" 3>&- &
		attachers+=($!)
	done
	for attacher in "${attachers[@]}"; do wait "$attacher"; done
	soon is_waiting_again
	assert_equal "$(entries)" 4
	assert_equal "$(grep -c 'r-xp.*liblttctf-preload' "/proc/$PID/maps")" 1
	size=$(grep VmSize "/proc/$PID/status")
	attach
	soon is_waiting_again
	assert_equal "$(grep VmSize "/proc/$PID/status")" "$size"
	assert_equal "$(ls "/proc/$PID/fd")" "$descriptors"
}

@test "a user attaches without privileges, and root gives a user a shim that it cannot read" {
	need_root
	open_to_all
	start_asleep "${AS_NOBODY[@]}" "$BIN/waiter" epoll_wait 1000000
	"${AS_NOBODY[@]}" ./attacher -d -p 60000 "$PID" "$STAND_IN"
	finish intact
	install -m 600 "$STAND_IN" secret.so
	start_asleep "${AS_NOBODY[@]}" "$BIN/waiter" epoll_wait 1000000
	descriptors=$(ls "/proc/$PID/fd")
	STAND_IN=secret.so attach
	STAND_IN=secret.so attach
	assert_equal "$(grep -c 'r-xp.*memfd:liblttctf-preload' "/proc/$PID/maps")" 1
	assert_equal "$(ls "/proc/$PID/fd")" "$descriptors"
	finish intact
}

@test "a process in other namespaces, whose libc and shim are not ours, is attached to" {
	namespaces=(unshare --user --map-root-user --mount --pid --fork --kill-child --mount-proc)
	"${namespaces[@]}" true || skip "cannot make namespaces"
	mkdir hidden libraries
	cp "$STAND_IN" hidden
	libc=$(ldd "$BIN/waiter" | awk '/libc.so/ { print $3 }')
	start "${namespaces[@]}" sh -c 'mount -t tmpfs none hidden && mount -t tmpfs none libraries &&
		cp "$1" libraries && LD_LIBRARY_PATH=$PWD/libraries exec "$2" epoll_wait 1000000' sh \
		"$libc" "$BIN/waiter"
	read -r PID _ <"/proc/$PID/task/$PID/children" || true
	rm "/proc/$PID/root$PWD/libraries/libc.so.6" # as an upgrade does
	STAND_IN=hidden/liblttctf-preload.so attach
	grep -q memfd:liblttctf-preload "/proc/$PID/maps"
	kill "$PID"
	soon has_said intact
}
