#!/usr/bin/env bats
# How switches and polls become periods, on traces whose every number is known.
# shellcheck disable=SC2016,SC2154 # Filters have variables too, and bats sets $output.

load probe

# Reads events for make-states.py, and makes the report with these options.
report_on_events() {
	need_command python3
	rm -rf trace
	python3 "$INPUTS/make-states.py"
	report threads trace "$@"
}

# assert_times RUNNING RUNNABLE BLOCKED UNKNOWN: of the only thread, in microseconds.
assert_times() {
	assert_query '.threads[] | [.running_ns, .runnable_ns, .blocked_ns, .unknown_ns] | map(. / 1000) | join(" ")' "$*"
}

ONE_WAIT='0 1 state state=running
100 1 off preempted=1
300 1 on
400 1 off
500 1 state state=blocked wait=other call=fsync interval_ns=500 running_ns=200 runnable_ns=200 blocks=1
1400 1 on
1500 1 state state=exited interval_ns=100 running_ns=100 runnable_ns=300'

@test "the time from a wake-up to running is runnable, though the switches show it as blocked" {
	report_on_events <<<"$ONE_WAIT"
	assert_times 300 500 700 0
	assert_query '.threads[0].approximate' false
	assert_query '.waits[] | "\(.call) \(.time_ns) \(.estimated_ns)"' 'fsync 700000 0'
}

@test "a range cuts the periods that cross it" {
	report_on_events --begin +200us --end +500us <<<"$ONE_WAIT"
	assert_times 100 100 100 0
	assert_query '.threads[0] | "\(.state) \(.call)"' 'blocked fsync'
}

@test "a wait that no poll saw is taken for one of like length, and is marked as an estimate" {
	report_on_events <<-EOF
		0 1 off
		10 1 state state=blocked wait=other call=fsync
		100 1 on
		110 1 off
		120 1 state state=blocked wait=other call=poll interval_ns=110 running_ns=10 blocks=1
		100110 1 on
		100120 1 off
		100220 1 on
		100230 1 off
		103230 1 on
		103240 1 state state=exited interval_ns=4000 running_ns=30 blocks=2
	EOF
	assert_rows '.waits[] | "\(.call) \(.time_ns) \(.estimated_ns)"' \
		'poll 100000000 0' 'fsync 200000 100000' 'null 3000000 0'
}

@test "polls alone give the times, and the report says that they are approximate" {
	report_on_events <<-EOF
		0 1 state state=blocked wait=other call=read
		9000 1 state state=running interval_ns=1000 running_ns=400 runnable_ns=100
		10000 1 state state=running interval_ns=1000
		11000 1 state state=blocked wait=other call=fsync interval_ns=1000 running_ns=1700 blocks=1
		20000 1 state state=exited interval_ns=1000
	EOF
	assert_times 2100 100 17800 0
	assert_rows '.waits[] | "\(.call) \(.time_ns)"' 'read 8500000' 'fsync 9300000'
	assert_query '.threads[0].approximate' true
	assert_contains "$(query '.notes[]')" 'are approximate'
}

@test "time around lost events is unknown, and not given to any state" {
	report_on_events <<-EOF
		0 1 state state=running
		100 1 off
		200 1 state state=blocked wait=other call=read interval_ns=200 running_ns=100 blocks=1
		0 1 lost
		5000 1 on
		5100 1 state state=exited interval_ns=100 running_ns=100
	EOF
	assert_times 200 0 100 4800
	assert_contains "$(query '.notes[]')" '4.80 ms is unknown'
}

@test "cpu:time alone gives the time running, and leaves the rest unknown" {
	report_on_events <<<$'1000 1 time time_ns=1000\n5000 1 time time_ns=500'
	assert_times 1500 0 0 3500
	report why trace
	assert_query '[.program.causes[].name] | add' 'not recorded'
}

@test "a range has its share of a cpu:time, and one with no events is not taken for an idle program" {
	report_on_events <<<$'0 1 time\n100000 1 time time_ns=50000'
	report cpu trace --begin +90ms
	assert_query .totals.time_ns 5000000
	report cpu trace --begin +1s
	assert_contains "$(query '.notes[]')" 'The range or the filter leaves out'
}

@test "a thread that has not stirred since an earlier chunk has exact times" {
	report_on_events <<-EOF
		0 2 state state=exited
		1000 1 state state=blocked wait=other call=read interval_ns=1000
		2000 1 state state=blocked wait=other call=read interval_ns=1000
	EOF
	assert_query '.waits[] | "\(.call) \(.time_ns) \(.estimated_ns)"' 'read 2000000 0'
}

@test "report why takes neither a gap at the start nor time whose samples were lost for something else" {
	report_on_events <<-EOF
		0 2 state state=running
		0 1 lost
		5000 1 state state=running
		5000 1 sample period_ns=1000
		9000 1 off preempted=1
		9000 1 state state=exited interval_ns=4000 running_ns=4000
	EOF
	report why trace --filter '$tid == 1'
	assert_rows '.program.causes[] | "\(.name) \(.time_ns)"' 'lost events 5000000' 'not sampled 3000000' \
		'unknown code 1000000'
}

@test "report why points to report threads if no thread had work" {
	report_on_events <<-EOF
		0 1 state state=blocked wait=semaphore
		0 2 state state=blocked wait=semaphore
		9000 1 state state=blocked wait=semaphore interval_ns=9000
	EOF
	report why trace
	assert_contains "$(query '.notes[]')" 'No thread had work'
}

@test "a program's own tracepoint is no sample, whatever its name" {
	report_on_events <<<'0 1 sample period_ns=1000'
	sed -i 's/model.emf.uri = "[^"]*";//' trace/metadata
	report cpu trace
	assert_query .totals.samples 0
}

@test "waits for each other are a deadlock only if they held at one time" {
	local events='100 1 state state=blocked wait=mutex owner=2
		200 2 state state=blocked wait=mutex owner=1'

	report_on_events <<<"$events"
	assert_query '.totals.deadlocked_threads' 0
	report_on_events <<-EOF
		$events
		300 1 state state=blocked wait=mutex owner=2 interval_ns=200
		400 2 state state=blocked wait=mutex owner=1 interval_ns=200
	EOF
	assert_query '.totals.deadlocked_threads' 2
}

@test "a deadlock is still named after its process was killed" {
	report_on_events <<-EOF
		100 1 state state=blocked wait=mutex owner=2
		200 2 state state=blocked wait=mutex owner=1
		9000 1 state state=exited interval_ns=1000 running_ns=50
		9000 2 state state=exited interval_ns=1000 running_ns=50
	EOF
	assert_rows '.threads[] | "\(.deadlock) \(.holder.tid)"' 'true 1' 'true 2'
}

# Nothing in these is consistent, as after losses, so only the sum can be known.
@test "whatever the events are, a thread's periods add up to its life" {
	report_on_events < <(awk 'function upto(n) { return int(rand() * n) } BEGIN {
		srand(16)
		split("running blocked woken", states)
		for (tid = 1; tid <= 100; tid++) {
			print 0, tid, "state state=running"
			for (time = 1; time < 99000; time += upto(10 ^ upto(5))) {
				kind = upto(tid % 2 ? 8 : 3)
				if (kind == 0)
					print time, tid, upto(4) ? "time time_ns=" upto(5000) : "lost"
				else if (kind < 3)
					print time, tid, "state state=" states[1 + upto(3)], "wait=mutex owner=" upto(3),
						"interval_ns=" upto(9000), "running_ns=" upto(3000),
						"runnable_ns=" upto(3000), "blocks=" upto(5)
				else
					print time, tid, upto(2) ? "on" : "off preempted=" upto(2)
			}
			print 100000, tid, "state state=exited"
		}
	}')
	assert_query '[.threads[] | .running_ns + .runnable_ns + .blocked_ns + .unknown_ns] |
		"\(length) \(unique)"' '100 [100000000]'
}

@test "a thread that was seen once as it took its lock is not waiting for itself" {
	report_on_events <<-EOF
		100 1 state state=woken wait=mutex owner=1
		9000 1 state state=exited interval_ns=8899
	EOF
	assert_query '.totals.deadlocked_threads' 0
}
