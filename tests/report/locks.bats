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
