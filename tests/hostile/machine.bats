#!/usr/bin/env bats
# On a hostile machine the program finishes, the user learns what was lost and why, and the trace reads.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load ../session/session

# 10 events, and 5 in a child. It prints the first number.
FAMILY=(emit=10 fork=5 answer)

# assert_counted EMITTED [OWN]: what is not stored is lost, by the closing line and by both readers.
# Up to OWN of the tracer's own events may be lost too. Sets $stored and $lost.
assert_counted() {
	read_lossy_trace
	stored=$(count ' test:')
	lost=$(closing_count lost)
	assert_equal "$(discarded)" "$lost"
	assert_equal "$(checked '"\(.valid) \(.events) \(.lost)"')" "true $(closing_count event) $lost"
	((stored + lost >= $1 && stored + lost <= $1 + ${2:-0})) ||
		fail "$stored stored and $lost lost of $1"
	verified_events
}

# in_namespace COMMAND: runs the shell command where it may mount. Sets $status, $output and $stderr.
in_namespace() {
	unshare -rm mount -t tmpfs none . 2>/dev/null || skip "cannot mount in a namespace"
	export LTTCTF WORKLOAD
	rm -rf trace
	run --separate-stderr unshare -rm bash -c "$1"
}

@test "a full disk still takes the count of losses, also of processes that got no directory" {
	for size in 64k 300k; do
		with_small_disk "$size" '"$LTTCTF" record -o small/trace -e "test:*" -- "$WORKLOAD" \
			emit=50000 each=20000 together=4 fork=100 fork=100 answer
			status=$?; rm -rf trace; cp -r small/trace .; exit $status'
		rmdir small
		assert_equal "$status $output" '125 50000'
		assert_contains "$stderr" 'No space left on device; make room'
		assert_counted 130200 40
	done
}

@test "a session goes on when a full disk has room again, and a snapshot counts what did not fit" {
	with_small_disk 400k '"$LTTCTF" create flight -o flight -e "test:*" --flight && "$LTTCTF" start &&
		"$LTTCTF" create main -o small/trace -e "test:*" --on-full wait && "$LTTCTF" start
		cat /dev/zero >small/filler; "$WORKLOAD" emit=1000; "$LTTCTF" stop
		rm small/filler; "$LTTCTF" start; "$WORKLOAD" writer=7 emit=77; "$LTTCTF" destroy 2>destroyed
		"$WORKLOAD" writer=8 emit=20000 fork=20000; "$LTTCTF" snapshot -s flight -o small/shot 2>snapped
		cp -r small/trace small/shot .; "$LTTCTF" shutdown'
	stderr=$(grep ' destroyed ' destroyed)
	assert_counted 1077 10
	assert_equal "$stored" 77
	rm -r trace && mv shot trace
	assert_contains "$(<snapped)" 'No space left on device'
	stderr=$(grep ' events\? from ' snapped)
	assert_counted 41077 40
}

@test "a /dev/shm of 1 MiB is shared by many threads and processes, and every loss is counted" {
	for policy in wait discard; do
		in_namespace 'mount -t tmpfs -o size=1m none /dev/shm && env -u LTTCTF_RUNDIR \
			"$LTTCTF" record -o trace -e "test:*" --on-full '$policy' -- "$WORKLOAD" emit=50000 \
			each=5000 together=16 fork=5000 fork=5000 answer && ls -A /dev/shm'
		assert_equal "$status $output" '0 50000'
		assert_counted 140000 30
		((stored > 0))
		((lost == 0)) || assert_contains "$stderr" /dev/shm
	done
}

@test "a flight recorder says so when a small /dev/shm has cut its history short" {
	local notice='workload \(pid [0-9]+\) kept less history than --buffer-size.*enlarge /dev/shm'

	# Room for less than one sub-buffer, for several, and for all.
	for size in 400k 1m 8m; do
		small="mount -t tmpfs -o size=$size,mode=700 none $TEST_RUNDIR"
		expected=$([[ $size == 8m ]] && echo 0 || echo 1)
		in_namespace "$small"' && "$LTTCTF" record -o trace -e "test:*" --flight -- "$WORKLOAD" emit=200000'
		assert_accounted 200000
		assert_equal "$(grep -cE "$notice" <<<"$stderr")" "$expected"
		in_namespace "$small"' && "$LTTCTF" create main -o trace -e "test:*" --flight && "$LTTCTF" start &&
			"$WORKLOAD" emit=200000 && "$LTTCTF" snapshot; "$LTTCTF" shutdown 2>/dev/null'
		assert_equal "$(grep -cE "$notice" <<<"$stderr")" "$expected"
	done
}

@test "without MADV_POPULATE_WRITE all is recorded, and a full /dev/shm still raises no SIGBUS" {
	record --stacks -e 'test:*' -- "$WORKLOAD" old-kernel "exec=$WORKLOAD" emit=50000 fork=5 answer
	assert_equal "$output" 50000
	assert_accounted 50005
	assert_equal "$lost" 0
	in_namespace 'mount -t tmpfs -o size=500k none /dev/shm && env -u LTTCTF_RUNDIR \
		"$LTTCTF" record -o trace -e "test:*" --flight -- "$WORKLOAD" old-kernel "exec=$WORKLOAD" \
		emit=50000 fork=5 answer'
	assert_equal "$status $output" '0 50000'
	(($(closing_count overwritten) + $(closing_count lost) > 30000))
	assert_counted $((50005 - $(closing_count overwritten))) 20
}

@test "with a missing, read-only or full runtime directory a program runs untraced, and commands say why" {
	for setup in 'export LTTCTF_RUNDIR=$PWD/missing/too' 'mount -t tmpfs -o ro,mode=700 none $LTTCTF_RUNDIR' \
		'mount -t tmpfs -o size=4k,mode=700 none $LTTCTF_RUNDIR'; do
		in_namespace "$setup"'; LD_PRELOAD='"$SHIM"' "$WORKLOAD" emit=10 fork=5 answer 2>&1
			"$LTTCTF" record -o trace -- true; echo $?; "$LTTCTF" create main -o trace; echo $?'
		assert_equal "$(xargs <<<"$output")" '10 125 1'
		assert_equal "$(grep -cE '(No such file|Read-only|No space).*set LTTCTF_RUNDIR' <<<"$stderr")" 2
		[[ ! -e trace ]]
	done
}

# after_deleting PATH: a program goes on and forks, and another starts, once that is gone.
after_deleting() {
	rm -f ready go
	record -e 'test:*' -- sh -c '"$0" emit=10 mark=ready await=go emit=10 fork=5 answer &
		until [ -n "$(find trace -name stream_0)" ]; do sleep 0.02; done
		rm -r '"$1"'; "$0" writer=9 emit=3 mark=go; wait' "$WORKLOAD"
	assert_equal "$output" 20
	assert_contains "$stderr" "deleted the runtime directory's files, so programs that started after"
	assert_counted 25
	assert_equal "$stored" 25
	assert_nothing_left
}

@test "when the runtime directory is deleted, running programs and their children are still recorded" {
	after_deleting '$LTTCTF_RUNDIR'
	after_deleting '$LTTCTF_RUNDIR/*'
	after_deleting '${LTTCTF_RUNDIR%/run}'
}

@test "a program from which the runtime directory is hidden, or made read-only, is named" {
	for mount in '-o bind,ro $LTTCTF_RUNDIR' '-t tmpfs -o mode=700 none'; do
		in_namespace '"$LTTCTF" record -o trace -e "test:*" -- unshare -m sh -c '"'mount $mount"' \
			$LTTCTF_RUNDIR && "$WORKLOAD" emit=10 answer'"'"
		assert_equal "$status $output" '0 10'
		assert_matches "$stderr" 'workload \(pid [0-9]+\) was not traced'
		read_trace
	done
}

@test "a program with no descriptor to spare is recorded with its children, or else named" {
	record -e 'test:*' -- prlimit --nofile=8 "$WORKLOAD" use-descriptors-up in-turn=2 "${FAMILY[@]}"
	assert_equal "$output" 10
	assert_counted 17
	assert_equal "$lost" 0
	record -e 'test:*' -- prlimit --nofile=4 "$WORKLOAD" "${FAMILY[@]}" 3>&-
	assert_equal "$output" 10
	assert_matches "$stderr" 'workload \(pid [0-9]+\) was not traced.*ulimit -n'
}

# Runs record itself under a limit, with no descriptors but the usual three.
record_limited() {
	rm -rf trace
	run --separate-stderr bash -c 'for fd in /proc/$$/fd/*; do
		((${fd##*/} < 3)) || eval "exec ${fd##*/}>&-"; done; exec prlimit "$@"' \
		bash "$1" "$LTTCTF" record -o trace -e 'test:*' -- "${@:2}"
	echo "$1: $status $stderr"
}

@test "under a low ulimit -n, record refuses to start or else stores everything" {
	for limit in 6 10 12 19; do
		record_limited "--nofile=$limit" "$WORKLOAD" "${FAMILY[@]}"
		assert_equal "$status $output" '125 '
		assert_contains "$stderr" 'ulimit -n'
	done
	record_limited --nofile=20 sh -c 'for n in $(seq 30); do "$0" writer=$n emit=10 sleep=300 emit=10 & done; wait' \
		"$WORKLOAD"
	assert_equal "$status" 0
	assert_counted 600
	assert_equal "$lost" 0
}

@test "under a low ulimit -v or -f a program finishes, and its losses are counted and explained" {
	for limit in --as=7000000 --fsize={0,100000,400000}; do
		# Through a pipe, since the limit on files would kill the program's own output.
		record -e 'test:*' -- sh -c 'prlimit "$@" | cat' sh "$limit" "$WORKLOAD" "${FAMILY[@]}"
		assert_equal "$output" 10
		assert_matches "$stderr" 'events were lost.*ulimit -f'
		assert_counted 15
	done
}

@test "under a low ulimit -v or -f, record names the limit unless it stores everything" {
	for limit in --as={8,16,20,30,100}000000 --fsize={100000,400000,5000000}; do
		record_limited "$limit" "$WORKLOAD" "${FAMILY[@]}"
		assert_matches "$status $output" '^(125 |0 10)$'
		[[ $stderr == *'ulimit -'[vf]* ]] || assert_equal "$(verified)" '15 events, 0 skipped, up to 9'
	done
}

@test "after mlockall, threads and children are recorded, or counted if the limit is low" {
	"$WORKLOAD" lock-memory || skip 'may not lock that much memory'
	record -e 'test:*' -- "$WORKLOAD" lock-memory emit=50000 fork=5 answer
	assert_equal "$output" 50000
	assert_counted 50005
	assert_equal "$lost" 0
	# In a user namespace even root has to keep to the limit.
	unshare -r true || skip 'cannot make a user namespace'
	record -e 'test:*' --buffer-size 64M -- prlimit --memlock=8388608 unshare -r \
		"$WORKLOAD" lock-memory emit=50000 fork=5 answer
	assert_equal "$output" 50000
	assert_counted 50005
}

@test "programs in PID and user namespaces are recorded whole, by record and by a session" {
	unshare -Urpf true || skip 'cannot make namespaces'
	for options in -U '-U --map-user=7' -Urpf '-Urpfm --mount-proc'; do
		# shellcheck disable=SC2086 # They are several words.
		record -e 'test:*' -- unshare $options "$WORKLOAD" in-turn=3 "${FAMILY[@]}"
		assert_equal "$output" 10
		assert_lacks "$stderr" $'\n'
		assert_counted 18
		assert_equal "$lost" 0
	done
	rm -r trace
	begin
	unshare -Urpf "$WORKLOAD" in-turn=3 "${FAMILY[@]}"
	ctl destroy
	assert_counted 18
	assert_equal "$lost" 0
}

@test "after a change of user a program is still recorded, and what it then executes runs and is named" {
	need_root
	unshare -m mount -t tmpfs none . || skip "cannot mount in a namespace"
	# Without a /dev/shm to write to, the program can make no directory for the new user.
	mkdir run
	LTTCTF_RUNDIR=$PWD/run record -e 'test:*' -- unshare -m sh -c 'mount -t tmpfs -o ro none /dev/shm && exec "$@"' - \
		"$WORKLOAD" user=65534 emit=10 fork=5 exec=/bin/echo 'done'
	assert_equal "$output" 'done'
	assert_matches "$stderr" '^lttctf: /bin/echo \(pid [0-9]+\) was not traced, because a change of user'
	assert_counted 15
	assert_equal "$lost" 0
}
