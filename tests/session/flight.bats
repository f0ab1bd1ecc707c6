#!/usr/bin/env bats
# The flight recorder and what makes it take a snapshot.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load session

@test "nothing is written until a snapshot, which leaves the buffers as they are" {
	serve app
	serve gone
	begin --flight
	tell app emit=10
	tell gone slow=7
	end_with gone exit=3
	ctl status
	assert_equal "$(ls trace)" ''
	ctl snapshot -o first
	assert_equal "$(verified_in first)" '10 events, 0 skipped, up to 9'
	assert_equal "$(values_in first test:slow ms)" 7
	tell app emit=5
	ctl stop
	ctl snapshot
	assert_matches "$output" "^$PWD/trace/snapshot-000001-[0-9T]+$"
	assert_equal "$(verified_in "$output")" '15 events, 0 skipped, up to 14'
	ctl clear
	ctl start
	tell app emit=1
	ctl snapshot -o third
	assert_equal "$(verified_in third)" '1 events, 15 skipped, up to 15'
	assert_equal "$("$LTTCTF" check --json third | jq -c '[.events, .overwritten]')" '[1,0]'
}

@test "snapshots are consistent while a writer laps the ring" {
	serve app
	begin --flight --buffer-size 256K
	tell app emit=10000 flood=0
	for n in {1..12}; do
		ctl snapshot -o "shot$n"
		read -r events _ skipped _ < <("$LTTCTF" print --json "shot$n" | "$VERIFY")
		assert_equal "$("$LTTCTF" check --json "shot$n" | jq -c '[.valid, .events, .lost, .overwritten]')" \
			"[true,$events,0,$skipped]"
		babeltrace2 -o dummy "shot$n"
	done
}

@test "a snapshot has its names, stacks and modules however often the ring has wrapped" {
	serve app "$LTTCTF" run -- "$WORKLOAD"
	begin --flight --buffer-size 8K --stacks
	tell app name=renamed emit=50000
	ctl snapshot -o shot
	babeltrace2 shot >events
	assert_equal "$(count 'test:count: \{ tid = [0-9]+, thread_name = "renamed".* serial = 49999,.* stack = 1 ')" 1
	assert_equal "$(count 'lttctf:stack:.* id = 1,')" 1
	assert_equal "$(count 'lttctf:module_load:.*/workload"')" 1
	assert_matches "$(head -n 1 events)" lttctf:process
}

@test "a trigger takes a snapshot when its filter holds, within a rate limit" {
	serve app
	ctl create main -o trace --flight -e test:count --snapshot-interval 1h --snapshot-on test:slow --filter 'ms > 100'
	ctl start
	tell app emit=3 slow=100
	ctl status
	assert_equal "$(ls trace)" ''
	tell app slow=101
	eventually has_parts 1
	tell app slow=102 slow=103
	ctl stop
	assert_equal "$(status_of '[.snapshots, .triggers_passed_over]')" '[1,2]'
	assert_equal "$(verified_in trace/snapshot-000001-*-trigger)" '3 events, 0 skipped, up to 2'
	assert_equal "$(values_in trace test:slow ms)" 101
}

@test "a trigger fires again once its interval is over" {
	serve app
	begin --flight --snapshot-interval 50ms --snapshot-on test:slow
	fires() { tell app slow=1 && (($(status_of .snapshots) >= 3)); }
	eventually fires
}

@test "a span that lasts too long takes a snapshot" {
	serve app
	ctl create main -o trace --flight --snapshot-on test:query --longer-than 1h
	ctl start
	tell app span=20
	ctl stop
	has_parts 0
	ctl enable --snapshot-on test:query --longer-than 10ms --filter 'ms != 21'
	ctl start
	tell app span=21
	ctl stop
	has_parts 0
	ctl start
	tell app span=22
	eventually has_parts 1
	babeltrace2 trace >events
	assert_equal "$(count test:query_end)" 3
}

@test "a span that stays open takes a snapshot while it is stuck, and none when it ends" {
	mkfifo stuck
	ctl create main -o trace --flight --snapshot-interval 0s -e @files \
		--snapshot-on libc:open --filter 'pathname == "stuck"' --open-for 50ms
	ctl start
	"$LTTCTF" run -- cat stuck 3>&- &
	STARTED+=($!)
	eventually has_parts 1
	assert_matches "$("$LTTCTF" print trace | tail -n 1)" 'libc:open\(pathname="stuck".*<unfinished>'
	assert_contains "$("$LTTCTF" report summary trace)" "libc:open"
	assert_equal "$(status_of '.rules[1].open_for')" 50ms
	: >stuck
	wait $!
	ctl stop
	has_parts 1
}

@test "spans that end within their limit take no snapshot, and one that ends just past it does" {
	serve app
	ctl create main -o trace --flight --snapshot-on test:query --open-for 1h
	ctl start
	for _ in $(seq 500); do tell app span=0; done
	ctl stop
	has_parts 0
	assert_equal "$(status_of .warnings)" '[]'
	ctl enable --snapshot-on test:query --open-for 1ms
	ctl start
	tell app span=2
	eventually has_parts 1
}

@test "with a delay, a trigger's snapshot also has what followed it" {
	serve app
	begin --flight --snapshot-delay 1h --snapshot-on test:slow
	tell app slow=1 emit=7
	has_parts 0
	ctl destroy
	assert_contains "$stderr" ', 1 snapshot,'
	babeltrace2 trace >events
	assert_equal "$(count test:slow)" 1
	assert_equal "$(count .)" 8
	rm -r trace
	begin --flight --snapshot-delay 200ms --snapshot-on test:slow
	tell app slow=1
	eventually has_parts 1
}

@test "a libc call's result or duration can be the trigger" {
	ctl create failure -o failure --flight -e @files --snapshot-on libc:open --filter 'errno == 2'
	ctl create slow -o slow --flight --snapshot-on libc:nanosleep --longer-than 10ms
	ctl start failure
	ctl start slow
	"$LTTCTF" run -- cat /dev/null
	ctl stop failure
	assert_equal "$(ls failure)" ''
	ctl start failure
	run -1 "$LTTCTF" run -- cat absent
	"$LTTCTF" run -- sleep 0.02
	eventually compgen -G 'failure/*-trigger' && eventually compgen -G 'slow/*-trigger'
}

@test "the program can ask for a snapshot, also through the shim" {
	serve linked
	serve shimmed "$LTTCTF" run -- "$BUILD/tests/record/workload-static"
	tell linked snapshot=0
	begin --flight
	tell linked slow=1 snapshot=1
	eventually has_parts 1
	tell shimmed slow=2 snapshot=1
	eventually has_parts 2
	assert_equal "$(values_in trace/snapshot-000002-*-program test:slow ms)" '1 2'
}

@test "a process that dies without exiting leaves a snapshot" {
	begin --flight
	for signal in 11 9; do
		serve "app$signal"
		tell "app$signal" "slow=$signal"
		end_with "app$signal" "raise=$signal"
		eventually has_parts ${#PID[@]}
	done
	run -134 "$WORKLOAD" slow=6 raise=6
	eventually has_parts 3
	assert_equal "$(values_in trace/snapshot-000003-*-crash test:slow ms)" '11 9 6'
}

@test "exit, _exit and exec are no crash" {
	begin --flight
	"$WORKLOAD" emit=1
	"$LTTCTF" run -- "$WORKLOAD" emit=1 fork=1 "exec=$WORKLOAD" emit=1
	serve linked
	tell linked emit=1
	ctl status
	tell linked "exec=$WORKLOAD"
	ctl stop
	has_parts 0
}

@test "the crash of a child that writes to its parent's file leaves a snapshot" {
	need_root
	serve app
	begin --flight
	tell app crashing-child=11
	eventually has_parts 1
	assert_equal "$(values_in trace/snapshot-*-crash test:slow ms)" 11
}

@test "only so many ended processes are kept, and the others count as overwritten" {
	begin --flight
	for n in {1..70}; do "$WORKLOAD" "slow=$n"; done
	eventually status_is .overwritten 6
	ctl snapshot
	assert_contains "$stderr" '64 events from 64 processes'
	ctl destroy
	has_no_buffers() { ! compgen -G "$TEST_RUNDIR/buffer-*"; }
	eventually has_no_buffers
}

@test "shutdown saves what a flight recorder holds, and destroy does not" {
	serve app
	ctl create dropped -o dropped --flight -e 'test:*'
	ctl start
	begin --flight
	tell app emit=4
	ctl destroy dropped
	assert_contains "$stderr" 'it had written no snapshot'
	ctl shutdown
	assert_equal "$(ls dropped)" ''
	assert_equal "$(verified_in trace/snapshot-*-shutdown)" '4 events, 0 skipped, up to 3'
}

@test "after a crash, record --flight shows the signal and each thread's last events" {
	record_status 139 --flight -e 'test:*' -- "$WORKLOAD" each=100 together=2 emit=50 raise=11
	assert_equal "$output" ''
	assert_matches "$stderr" 'workload \(pid [0-9]+\) died of SIGSEGV; the last events of each thread:'
	assert_equal "$(grep -c test:count <<<"$stderr")" 24
	assert_equal "$(grep -cE 'writer=[12], serial=99,|writer=0, serial=49,' <<<"$stderr")" 3
	record --flight -e 'test:*' -- sh -c '"$0" slow=5 raise=6; "$0" slow=6' "$WORKLOAD"
	assert_contains "$stderr" 'test:slow(ms=5)'
	assert_lacks "$stderr" 'ms=6'
}

@test "under record, a trigger saves events that would have been overwritten" {
	start_recording --flight --buffer-size 8K -e 'test:*' --snapshot-on test:slow --filter 'ms > 1' -- \
		"$WORKLOAD" emit=5 slow=2 mark=ready await=go emit=10000
	eventually test -s "trace/workload-$(<ready)/stream_0"
	touch go
	finish_recording 0
	assert_accounted 10006
	assert_equal "$(values_in trace test:slow ms)" 2
}

@test "a snapshot that is empty or went elsewhere is none of the session's" {
	serve app
	begin --flight
	ctl snapshot
	assert_matches "$stderr" '^lttctf: the buffers held no events'
	tell app emit=3
	ctl snapshot -o elsewhere
	assert_equal "$(status_of '[.snapshots, .bytes]') $(ls trace)" '[0,0] '
	ctl snapshot
	ctl snapshot
	ctl destroy
	assert_contains "$stderr" '2 snapshots'
	# Read together, they would show each event twice.
	assert_lacks "$stderr" 'next:'
}

@test "the losses of a snapshot that no command asked for are reported" {
	serve app
	begin --flight
	tell app emit=1 text=200000 snapshot=1
	eventually has_parts 1
	ctl destroy
	assert_contains "$stderr" "1 event was lost in workload (pid ${PID[app]})"
	assert_equal "$(closing_count lost)" 1
}

@test "shutdown fails if its last snapshot cannot be written" {
	serve app
	begin --flight
	tell app emit=1
	rmdir trace
	ctl_status 1 shutdown
	assert_contains "$stderr" 'cannot write a snapshot'
}
