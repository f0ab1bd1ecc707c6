#!/usr/bin/env bats
# report threads on real programs.
# shellcheck disable=SC2030,SC2031,SC2154 # bats sets $output and $stderr.

load probe

teardown() {
	[[ -z ${TARGET:-} ]] || { kill -KILL "$TARGET" && wait "$TARGET"; } || true
	rm -rf "$TEST_RUNDIR"
}

is_asleep() {
	[[ -e ready ]] && ! grep -qE '^State:\s[RD]' "/proc/$PID"/task/*/status
}

# hang MODE [ARG]: starts the program, and waits until all its threads are blocked. Sets $PID.
hang() {
	[[ -e threads ]] || compile threads threads.c -O1
	rm -f ready
	./threads "$@" >facts 3>&- &
	TARGET=$! PID=$!
	eventually is_asleep
}

stop_target() {
	kill -KILL "$TARGET"
	wait "$TARGET" || true
	TARGET=
}

fact() {
	sed -n "s/^$1=//p" facts
}

tid_of() {
	grep -lx "$1" "/proc/$PID"/task/*/comm | cut -d / -f 5
}

# Makes lttctf run where perf_event_open is refused, as it is in Docker.
refuse_perf_events() {
	compile refuse events-refused.c
	printf '#!/bin/sh\nexec "%s/refuse" "%s" "$@"\n' "$PWD" "$LTTCTF" >refused
	chmod +x refused
	LTTCTF=$PWD/refused
}

assert_names_deadlock() {
	run -0 --separate-stderr "$LTTCTF" report threads -p "$PID"
	output=$(sed '/^$/,$d' <<<"$output")
	assert_equal "${output%%$'\n'*}" 'Deadlock: 2 threads wait for each other, and 1 more is stuck as a result'
	output=$(tr -s '\n ' ' ' <<<"$output")
	assert_contains "$output" "mutex lock_b, held by second[$PID/$(tid_of second)], at a_then_b $(line threads.c a_then_b)"
	assert_contains "$output" "mutex lock_a, held by first[$PID/$(tid_of first)], at b_then_a $(line threads.c b_then_a)"
}

has_later_deadlock() {
	local chunks=(trace/chunk-*)

	((${#chunks[@]} > 2)) &&
		"$LTTCTF" report threads "${chunks[-2]}" 2>/dev/null | grep -q '^Deadlock: 2 threads'
}

FUTEXES=('recursive mutex recursive threads' 'robust mutex robust threads'
	'inheriting mutex inheriting threads' 'plain mutex lock_a threads' 'timed mutex lock_a threads'
	'reader rwlock table_lock threads' 'writer rwlock table_lock threads'
	'after-reader rwlock read_lock null' 'condition condition work null'
	'semaphore semaphore slots null' 'barrier barrier meeting null' 'decoy futex decoy null')

assert_futexes() {
	report threads -p "$1"
	assert_rows '.threads[] | select(.call == "futex" and .thread.name != "stdio") |
		"\(.thread.name) \(.wait) \(.target) \(.holder.name)"' "${FUTEXES[@]}"
	assert_query '.threads[] | select(.thread.name == "stdio") | "\(.wait) \(.holder)"' 'lock null'
	assert_query '.totals.deadlocked_threads' 0
}

@test "a deadlock from before we looked is named first, and no thread runs for it" {
	local before

	hang deadlock
	before=$(cat "/proc/$PID"/task/*/schedstat)
	assert_names_deadlock
	assert_equal "$(cat "/proc/$PID"/task/*/schedstat)" "$before"
}

@test "a deadlock is named where perf events are refused, and in a static program" {
	compile threads threads.c -O1 -static
	refuse_perf_events
	hang deadlock
	assert_names_deadlock
}

@test "a deadlock is named after the first thread has exited" {
	hang deadlock leaderless
	eventually grep -q '^State:.Z' "/proc/$PID/status"
	report threads -p "$PID"
	assert_rows '.threads[] | "\(.deadlock) \(.target) \(any(.stack[]; .function == "a_then_b"))"' \
		'true lock_a false' 'true lock_b true'
}

@test "owners and stacks are those that gdb finds" {
	need_command gdb
	hang deadlock
	report threads -p "$PID"
	gdb -nx -batch -p "$PID" -ex 'print lock_a.__data.__owner' -ex 'thread apply all backtrace' >seen 2>&1 || true
	grep -q '^[$]1 = ' seen || skip 'cannot use ptrace'
	assert_query '.threads[] | select(.target == "lock_a") | .holder.tid' "$(sed -n 's/^[$]1 = //p' seen)"
	# shellcheck disable=SC2046 # Each place is one word.
	assert_rows '.threads[].stack[] | select(.file) | place | select(startswith("threads.c"))' $(sed -n 's|^#.* at .*/\(threads.c:[0-9]*\)$|\1|p' seen)
}

@test "a join, a thread's own lock and an owner that has exited make deadlocks, and a timeout does not" {
	local mode
	local -A heading=([join]='Deadlock: 2 threads wait for each other'
		[self]='Deadlock: a thread waits for itself'
		[abandoned]='Deadlock: a thread waits for a lock whose owner is gone' [timed]='3 threads: ')

	for mode in "${!heading[@]}"; do
		hang "$mode"
		run -0 --separate-stderr "$LTTCTF" report threads -p "$PID"
		assert_contains "$(grep -v '^Warning: ' <<<"$output" | head -1)" "${heading[$mode]}"
		stop_target
	done
}

@test "each of glibc's futexes is told apart, and a word that only looks like a mutex has no owner" {
	hang futexes
	assert_futexes "$PID"
	stop_target
	compile threads threads.c -O1 -static
	hang futexes
	assert_futexes "$PID"
}

# shellcheck disable=SC2016 # The variables are jq's.
assert_descriptors() {
	report threads -p "$PID"
	assert_rows '.threads[] | select(.thread.tid != .thread.pid) |
		"\(.thread.name) \(.wait) \(.target // "" | sub("[[].*"; ""))"' \
		'pipe pipe pipe:' "fifo pipe $(pwd -P)/fifo" "flock file_lock $(pwd -P)/locked" 'parent child ' \
		"accept accept $(fact front)" "tcp net $(fact back)" "poll net $(fact back)" \
		'unix net socket' "proxy net $(fact back)" "idle events $(fact front)"
	assert_rows ".threads[] | select(.description | endswith(\" $1\")) | .thread.name" pipe flock parent
}

@test "descriptors have their paths and peers, and a loop that awaits an answer is told from an idle one" {
	hang descriptors
	assert_descriptors "$(fact child)"
}

@test "owners and peers are right in other pid and network namespaces" {
	need_root
	need_command ip
	need_command setpriv
	unshare -pfn --mount-proc ip link set lo up || skip 'cannot make namespaces'
	compile threads threads.c -O1
	for mode in futexes descriptors; do
		rm -f ready
		unshare -pfn --mount-proc --kill-child sh -c "ip link set lo up; exec ./threads $mode" >facts 3>&- &
		TARGET=$!
		eventually test -e ready
		read -r PID <"/proc/$TARGET/task/$TARGET/children" || true
		eventually is_asleep
		if [[ $mode == futexes ]]; then
			assert_futexes "$PID"
		else
			assert_descriptors "$(tr -d ' ' <"/proc/$PID/task/$PID/children")"
			# One who cannot enter the namespace has to read its tables in /proc.
			setpriv --bounding-set -sys_admin "$LTTCTF" report threads -p "$PID" --json -o report.json
			assert_rows '.threads[] | select(.thread.name | test("^(tcp|accept)$")) | .target' \
				"$(fact front)" "$(fact back)"
		fi
		stop_target
	done
}

@test "threads that are alike share a row, and nothing more is stored while they sleep" {
	hang crowd 200
	run -0 --separate-stderr "$LTTCTF" report threads -p "$PID" --duration 300ms --keep-trace trace
	assert_matches "$output" "idler\[$PID/[0-9]+\] and 199 more +clock_nanosleep"
	read_trace
	(($(count 'sched:state') >= 201 && $(count 'sched:state') < 220))
}

@test "each chunk of a session says what an idle thread waits for" {
	local recorder

	hang deadlock
	"$LTTCTF" record -o trace -p "$PID" -e @sched --rotate-every 200ms 2>/dev/null 3>&- &
	recorder=$!
	eventually has_later_deadlock
	stop_target
	wait "$recorder"
}

@test "a thread that spins has its stack" {
	need_perf_events
	compile threads threads.c -O1
	./threads spin 3>&- &
	TARGET=$!
	eventually test -e ready
	report threads -p "$TARGET" --duration 1s
	assert_query '.threads[0] | "\(.thread.name) \(.state[:4]) \(any(.stack[]; .function == "spin"))"' 'spinner runn true'
}

# The time that a hypervisor takes away is in the switches, but not in getrusage().
assert_work() {
	compile threads threads.c -O1
	report threads -- ./threads work
	assert_query ".threads[] | select(.thread.name == \"worker\") | .running_ns / $output |
		. > 0.9 and . < $1" true
	assert_query '[.waits[] | select(.call == "clock_nanosleep") | .time_ns] | add > 300000000' true
	assert_query '.threads[] | select(.thread.name == "worker") | .approximate' "$2"
}

@test "running time is getrusage's, and many short waits are put down to their call" {
	need_perf_events
	assert_work 3 false
}

@test "the same holds from /proc alone" {
	refuse_perf_events
	assert_work 1.3 true
}

@test "perfetto has a track of states, and no slices of sched:off among the spans" {
	compile threads threads.c -O1
	record -e '@sched,@cpu,libc:nanosleep' -- ./threads work
	decode_perfetto
	(($(count '^TYPE_SLICE_BEGIN 0 running') > 0))
	(($(count '^TYPE_SLICE_BEGIN 0 blocked: clock_nanosleep in=clock_nanosleep stack=.*work_and_wait') > 0))
	assert_equal "$(count '^TYPE_SLICE_BEGIN 0 libc:nanosleep')" 500
	assert_equal "$(count 'sched:')" 0
}
