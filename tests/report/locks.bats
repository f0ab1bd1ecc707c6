#!/usr/bin/env bats
# report locks.

load report

@test "a contended lock is named with its holder and waiters, and an idle thread is not blamed" {
	compile locks locks.c
	report locks -- ./locks
	assert_rows '.locks[] | "\(.lock) \(.kind) \(.waits) \(.acquisitions)"' \
		'table_lock mutex 3 7' 'catalogue rwlock 1 2'
	assert_rows '.holders[] | "\(.lock) \(.thread.name) \(.waits) \(at)"' \
		"table_lock locks 3 $(line locks.c hog)" "catalogue locks 1 $(line locks.c reader)"
	assert_query '[.waiters[] | select(.lock == "table_lock") | "\(.thread.name) \(at)"] | unique[]' \
		"victim $(line locks.c victim)"
	assert_query '([.waiters[].waited_ns] | add) == .totals.waited_ns' true
	assert_query '([.holders[].caused_ns] | add) <= .totals.waited_ns' true
	assert_query '.idle[] | "\(.thread.name) \(.name) \(at)"' "idler work $(line locks.c idle)"
	assert_query '.blocked + .inversions | length' 0
}

@test "a copy that is cut from a trace without stacks keeps the names of locks" {
	compile locks locks.c
	record -e @locks -- ./locks invert
	"$LTTCTF" convert trace -o later --begin "$(time_of -e @locks)"
	report locks later
	assert_rows '.inversions[].held' first second third
}

@test "a trace without unlocks gets a note" {
	local doubts='[.notes[] | select(contains("no unlock"))] | length'

	compile locks locks.c
	record -e libc:pthread_mutex_lock -- ./locks invert
	report locks trace
	assert_query "$doubts" 1
	rm -r trace
	record -e @locks -- ./locks invert
	report locks trace
	assert_query "$doubts" 0
}

@test "a cycle of three locks is one inversion, though nothing deadlocked" {
	compile locks locks.c
	report locks -- ./locks invert
	assert_query '.inversions[] | "\(.cycle) \(.held) \(.wanted) \(at)"' "1 first second $(line locks.c inner)
1 second third $(line locks.c inner)
1 third first $(line locks.c inner)"
}

@test "a trylock and a lock that was made anew invert nothing" {
	compile locks locks.c
	report locks -- ./locks keep-order
	assert_query '.totals | "\(.inversions) \(.acquisitions)"' '0 8'
}

@test "threads still blocked at the end are named with their holders, as a deadlock" {
	compile locks locks.c
	report locks -- ./locks deadlock
	assert_query '.blocked[] | "\(.thread.name) \(.lock) \(.holder.name) \(.deadlock) \(at)"' \
		"backwards first forwards true $(line locks.c backwards)
forwards second backwards true $(line locks.c forwards)"
	assert_query '.totals | "\(.inversions) \(.deadlocked_threads)"' '1 2'
}

@test "a lock with no symbol goes by its address" {
	compile locks locks.c -s
	report locks -- ./locks invert
	assert_query '[.locks[].lock | test("^0x[0-9a-f]+$")] | @csv' true,true,true
}

@test "a thread that was cancelled in a wait is not still waiting at the end" {
	compile locks locks.c
	report locks -- ./locks outlive
	assert_query '"\(.idle + .blocked | length) \(.totals.acquisitions)"' '0 1'
}

@test "a semaphore, a mutex and a read-write lock that follow one another at one address are kept apart" {
	compile locks locks.c
	report locks -- ./locks reuse
	assert_rows '.locks[] | "\(.kind) \(.acquisitions)"' 'mutex 1' 'rwlock 2'
}

@test "a trace without locks says how to record them, also in a named session" {
	record -e @files -- true
	run -0 "$LTTCTF" report locks trace
	assert_contains "$output" 'record with -e @locks'
	assert_contains "$output" 'lttctf run'
}

# Applies jq to the array of the trace's events. Times lose their first digits, so that jq keeps the rest.
query_events() {
	"$LTTCTF" print --json trace | sed -E 's/^(\{"time_ns":)[0-9]*([0-9]{14})/\11\2/' | jq -rs "$@"
}

# wake WAY: records conditions.cpp, and reports on it.
wake() {
	[[ -x conditions ]] || compile conditions conditions.cpp
	rm -rf trace
	record --stacks -e @locks -- ./conditions "$1"
	report locks trace
}

# kept_after EVENT [DELAY]: from the first such event, plus the delay, to the main thread's next unlock.
kept_after() {
	query_events "(map(select(.name | test(\"$1\"))) | first | .time_ns + ${2:-0}) as \$from |
		map(select(.time_ns > \$from and .tid == .pid and (.name | endswith(\"_unlock\")))) |
		first.time_ns - \$from"
}

KEPT='.holders[] | select(.caused_ns > 5e7) | "\(.lock) \(.thread.name) \(.waits) \(.caused_ns) \(at)"'

@test "a thread that a signal or a broadcast wakes then waits for the mutex, because of its holder" {
	local keep await

	await=$(line conditions.cpp await)
	keep=$(line conditions.cpp keep)
	wake signal
	assert_query "$KEPT" "queue_lock conditions 1 $(kept_after cond_signal) $keep"
	assert_query '.waiters[] | select(.waited_ns > 5e7) | at' "$await"
	# No time counts for both the condition and the mutex.
	assert_query "([.waiters[] | select(at == \"$await\").waited_ns] | add) + .signals[0].waited_ns" \
		"$(query_events '[.[] | select(.name | test("cond_wait")) |
			if .name | endswith("_end") then .time_ns else -.time_ns end] | add')"
	wake broadcast
	assert_query "$KEPT" "queue_lock conditions 2 $((2 * $(kept_after cond_broadcast))) $keep"
	wake c11
	assert_query '.holders[] | select(.caused_ns > 5e7) | "\(.waits) \(.caused_ns)"' "1 $(query_events '
		map(select(.name | test("cnd_signal|mtx_unlock"))) | .[1].time_ns - .[0].time_ns')"
	wake free
	assert_query "$KEPT" ''
}

@test "a wait for a condition that times out then waits for the mutex, by either clock" {
	local clock

	for clock in steady system; do
		wake "$clock"
		assert_query "$KEPT" "queue_lock conditions 1 $(kept_after 'cond_(clock|timed)wait_begin' \
			.fields.timeout_ns) $(line conditions.cpp keep)"
		(($(query .totals.waited_ns) > 90000000))
		assert_query '.notes | length' 0
	done
}

@test "without signals or timeouts in the trace, the report says what it cannot tell" {
	compile conditions conditions.cpp
	record -e '@locks,!libc:pthread_cond_signal,!libc:pthread_cond_broadcast' -- ./conditions signal
	report locks trace
	assert_contains "$(query '.notes[]')" 'no signal or broadcast'
	wake steady
	sed -i 's/_timeout_ns/_unknown/' trace/*/metadata
	report locks trace
	assert_contains "$(query '.notes[]')" 'does not say when 1 wait for a condition timed out'
}

@test "a cancelled wait is for the condition until the cancellation, and then for the mutex" {
	local begin cancel regained

	compile conditions conditions.cpp
	report locks --keep-trace trace -- ./conditions cancel
	begin=$(time_of -e libc:pthread_cond_wait_begin)
	cancel=$(time_of -e libc:pthread_cancel)
	regained=$(query '.locks[0].waited_ns')
	assert_query '.holders[] | "\(.lock) \(.waits) \(at)"' "queue_lock 1 $(line conditions.cpp keep)"
	assert_query "$regained >= 1e8 and .signals[0].waited_ns >= $((cancel - begin))" true
	assert_query '.notes + .idle + .blocked | length' 0
	rm -r trace
	record -e @locks -- ./conditions cancel
	report locks trace
	assert_query '.signals[0].waited_ns >= 3e8' true
	assert_contains "$(query '.notes[]')" '1 wait was cancelled'
}

@test "an inversion that may be hidden by many held locks gets a note" {
	compile locks locks.c
	report locks -- ./locks many
	assert_contains "$(query '.notes[]')" 'held more than 16 locks'
}

@test "a woken thread that never regains its mutex is blocked, and can be deadlocked" {
	compile conditions conditions.cpp
	report locks -- ./conditions deadlock
	assert_rows '.blocked[] | "\(.thread.name) \(.lock) \(.holder.name) \(.deadlock)"' \
		'first queue_lock conditions true' 'conditions other_lock first true'
	assert_query '"\(.idle | length) \(.totals.inversions)"' '0 1'
}

@test "waits and holds that are open at the end last until the process or the range ends" {
	local since

	compile conditions conditions.cpp
	record_status 142 -e @locks -- ./conditions deadlock
	report locks trace
	# It hangs for 200 ms without an event.
	assert_query '[.locks[] | .waited_ns > 1.5e8 and .held_ns > 1.5e8] | @csv' true,true
	since=$(time_of -e libc:pthread_cond_signal)
	report locks trace --begin $((since + 1000)) --end $((since + 100000000))
	assert_query '.locks[] | select(.lock == "queue_lock") | .waited_ns' 100000000
	report locks trace --filter 'mutex == 1'
	assert_query .totals.waited_ns 0
}

@test "each of many holders is blamed for just the waits that it held up" {
	compile crowds crowds.c -DTURNS=800
	record -e @locks -- ./crowds waiters 100
	report locks trace
	assert_query '.holders | length > 64' true
	assert_query '.holders | sort_by(.thread.tid)[] | "\(.thread.tid) \(.caused_ns) \(.waits)"' \
		"$(query_events -f "$INPUTS/blame.jq")"
}

# The instructions that the lock analyzer's own code runs, for each event.
work_for_each_event() {
	rm -rf trace
	record -e @locks --buffer-size 64k --on-full wait -- ./crowds "$@"
	valgrind -q --tool=callgrind --callgrind-out-file=work "$LTTCTF" report locks trace >/dev/null
	callgrind_annotate --auto=no --threshold=100 work | tr -d , |
		awk -v events="$("$LTTCTF" check --json trace | jq .events)" \
			'/analysis\/[a-z]+\/lock/ { sum += $1 } END { print int(sum / events) }'
}

@test "an event is no more work among many waiters, readers, sleepers or held locks" {
	local way few many

	need_command valgrind
	compile crowds crowds.c
	for way in waiters readers sleepers holds; do
		few=$(work_for_each_event "$way" 40)
		many=$(work_for_each_event "$way" 800)
		((few > 0)) || skip "lttctf was built without debug information"
		((many < 3 * few)) || fail "$way: $few instructions for each event with 40, and $many with 800"
	done
}
