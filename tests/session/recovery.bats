#!/usr/bin/env bats
# A killed daemon loses nothing and repeats nothing.
# shellcheck disable=SC2016,SC2153,SC2154 # $1 is a command's; bats sets $stderr, and start_recording the pids.

load session

@test "the next command resumes the sessions, with their rules, counts and current one" {
	serve app
	ctl create idle -o idle -e 'test:*'
	begin --filter 'serial != 12'
	tell app emit=10
	eventually status_is .events 10
	kill_daemon
	tell app emit=10
	"$WORKLOAD" emit=3
	ctl status
	assert_contains "$stderr" 'the daemon had been killed; a new one has resumed session "main"'
	tell app emit=10
	ctl stop
	assert_contains "$stderr" 'stopped main: 32 events'
	assert_equal "$(verified_in trace)" '32 events, 1 skipped, up to 29'
	assert_equal "$(status_of .state idle) $(ls idle)" 'stopped '
}

@test "with the daemon killed at random moments, each event is stored once or counted" {
	RANDOM=${SEED:-1}
	serve app
	begin --buffer-size 64K --rotate-size 4M
	tell app flood=300
	for ((round = 0; round < ${KILLS:-25}; round++)); do
		daemon=$("$LTTCTF" list --json 2>/dev/null | jq .daemon_pid)
		sleep "0.0$((RANDOM % 3))$((RANDOM % 10))"
		kill -KILL "$daemon"
	done
	tell app calm
	ctl destroy
	assert_equal "$(checked '"\(.valid) \(.events + .lost)"')" "true $SERIAL"
	assert_matches "$(verified)" "^$(closing_count events) events, [0-9]+ skipped, up to [0-9]+$"
	assert_equal "$(closing_count lost)" "$(checked .lost)"
}

@test "a daemon killed between a packet's write and its checkpoint does not store it twice" {
	need_command strace
	for write in 4 5; do
		serve "app$write"
		ctl create main -o "trace$write" -e test:count --buffer-size 16K
		ctl start
		kill_daemon
		tell "app$write" emit=300
		# The file is closed after each write, before the ring's position moves.
		run strace -f -o /dev/null -P "$PWD/trace$write/workload-${PID[app$write]}/stream_0" \
			-e "inject=close:signal=KILL:when=$((write - 3))" timeout 20 "$BUILD/lttctf-sessiond"
		[[ $output != *ptrace* ]] || skip "cannot use ptrace"
		assert_equal "$status" 137
		assert_matches "$(verified_in "trace$write")" '^[12]?[0-9][0-9] events'
		ctl destroy
		assert_equal "$(verified_in "trace$write")" '300 events, 0 skipped, up to 299'
	done
}

@test "a flight recorder keeps its events, and a crash with no daemon still leaves a snapshot" {
	serve app
	begin --flight
	tell app emit=10
	kill_daemon
	end_with app raise=11
	eventually has_parts 1
	kill_daemon
	ctl stop
	has_parts 1
	assert_equal "$(verified_in trace)" '10 events, 0 skipped, up to 9'
}

@test "a session that was being destroyed does not interrupt the others when they are resumed" {
	ctl create ending --pipe 'cat >/dev/null; until [ -e go ]; do sleep 0.02; done'
	serve app
	begin --on-full wait
	"$LTTCTF" destroy ending 3>&- &
	destroyer=$!
	is_closing() { [[ $(status_of .state ending) == closing ]]; }
	eventually is_closing
	kill -KILL "$destroyer"
	kill_daemon
	tell app flood=100
	ctl status
	tell app calm
	# A gap may be too short to show, so the rules before the present ones must name main too.
	id_of_main() { od -An -t u8 -j $((65536 * (2 + $1) + 64)) -N 8 "$TEST_RUNDIR/control"; }
	assert_equal "$(id_of_main 0)" "$(id_of_main 1)"
	ctl destroy
	assert_accounted "$SERIAL"
}

kill_recording() {
	stop_daemon
	touch go
	eventually has_ended "$(<ready)"
	kill -KILL "$RECORDER" "$DAEMON"
	wait "$RECORDER" || true
	eventually has_ended "$DAEMON"
}

@test "recover finishes the trace of a killed record" {
	start_recording -e 'test:*' -- "$WORKLOAD" emit=10 mark=ready await=go emit=90 fork=5
	eventually test -s "trace/workload-$(<ready)/stream_0"
	ctl_status 1 recover
	assert_contains "$stderr" 'there is nothing to recover'
	kill_recording
	ctl recover
	assert_equal "$(verified_in trace)" '105 events, 0 skipped, up to 99'
	assert_nothing_left
	assert_equal "$(find . -name 'lttctf-*')" ''
}

@test "recover makes a trace from the buffer files alone" {
	start_recording --flight -e 'test:*' -- "$WORKLOAD" clock emit=100 mark=ready await=go
	kill_recording
	rm -r trace "$TEST_RUNDIR"/*/run/{ledger,control,session-0}
	ctl recover -o trace
	assert_equal "$(verified_in trace)" '100 events, 0 skipped, up to 99'
	assert_equal "$(count lttctf:process:)" 1
	assert_equal "$("$LTTCTF" print --json -e test:clock trace | jq '.time_ns - first(.fields[]) | fabs < 1e9')" true
}

@test "recover stores and ends named sessions, each in its own folder" {
	serve app
	begin --flight
	ctl create second -o second -e test:slow
	ctl start
	kill_daemon
	tell app emit=10 slow=1
	ctl recover -o rest
	assert_equal "$(verified_in rest/main)" '10 events, 0 skipped, up to 9'
	assert_equal "$(values_in rest/second test:slow ms)" 1
	ctl_status 1 status
}

@test "recover does not take a flight recorder's snapshots for chunks" {
	serve app
	begin --flight
	tell app emit=10
	ctl snapshot
	tell app emit=5
	daemon=$(status_of .daemon_pid)
	kill -KILL "$daemon"
	eventually has_ended "$daemon"
	ctl recover
	assert_lacks "$stderr" chunk
	assert_equal "$(verified_in trace/workload-*)" '15 events, 0 skipped, up to 14'
}

@test "recover to a new directory counts none of the old one's chunks" {
	serve app
	begin --buffer-size 64K --on-full wait --keep 100K
	tell app emit=50000
	ctl stop
	eventually status_is '.removed > 0' true
	ctl start
	kill_daemon
	tell app emit=5
	ctl recover -o rest
	assert_contains "$stderr" ' 0 lost'
	assert_lacks "$stderr" chunk
	assert_lacks "$stderr" removed
	assert_equal "$(verified_in rest)" '5 events, 50000 skipped, up to 50004'
}

@test "when only record is killed, its daemon finishes the trace" {
	start_recording --flight -e 'test:*' -- "$WORKLOAD" emit=10 mark=ready await=go
	kill -KILL "$RECORDER"
	eventually has_ended "$DAEMON"
	assert_equal "$(verified_in trace)" '10 events, 0 skipped, up to 9'
	assert_nothing_left
}

@test "a request that is malformed or of another version harms no session" {
	begin
	request() { /usr/bin/python3 "$BATS_TEST_DIRNAME/request.py" "$TEST_RUNDIR/socket" "$@"; }
	version=$("$LTTCTF" --version)
	assert_equal "$(request half)" 'no reply'
	assert_contains "$(request version 0.0 'do' destroy)" 'ends the old one'
	assert_contains "$(request version "${version#* }" 'do' create)" 'has no name'
	assert_contains "$(request version "${version#* }" 'do' resume)" 'has its sessions already'
	assert_equal "$(status_of .state)" running
}

@test "a chunk that a killed daemon had half made is shipped, and so is the rest" {
	serve moved
	serve left
	mkdir shipped
	begin --on-rotate 'mv "$1" shipped'
	tell moved slow=1
	tell left slow=2
	ctl stop
	kill_daemon
	mkdir trace/chunk-000001-20200101T000000
	mv "trace/workload-${PID[moved]}" trace/chunk-*
	ctl destroy
	assert_equal "$(values_in shipped test:slow ms) $(ls trace)" '1 2 '
}

@test "recover writes to a new directory when the session's own cannot be had" {
	serve app
	mkdir disk
	ctl create main -o disk/trace -e 'test:*'
	ctl start
	kill_daemon
	tell app emit=10
	rm -r disk
	ctl recover
	assert_equal "$(verified_in lttctf-recovered-*)" '10 events, 0 skipped, up to 9'
}

@test "a new daemon does not say that a rule has never matched" {
	begin
	"$WORKLOAD" emit=1
	ctl stop
	has_no_buffers() { ! compgen -G "$TEST_RUNDIR/buffer-*"; }
	eventually has_no_buffers
	kill_daemon
	ctl destroy
	assert_contains "$stderr" 'since the new daemon took over, no event matched "test:*"'
}

@test "a chunk that cannot be made is not counted, and its traces are shipped with the next" {
	mkdir shipped
	begin --on-rotate 'mv "$1" shipped'
	"$WORKLOAD" emit=5
	for second in {0..20}; do
		touch "trace/chunk-000001-$(date -d "+$second seconds" +%Y%m%dT%H%M%S)"
	done
	ctl_status 1 rotate
	assert_contains "$stderr" 'the chunk could not be made'
	has_parts 0
	rm trace/chunk-*
	ctl destroy
	assert_contains "$stderr" ' 1 chunk,'
	assert_equal "$(verified_in shipped/chunk-000001-*)" '5 events, 0 skipped, up to 4'
	ctl report summary shipped
	assert_lacks "$output" arning
}
