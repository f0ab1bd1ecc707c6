#!/usr/bin/env bats
# What a new daemon must know of the old one: the key, and which processes it had counted.
# shellcheck disable=SC2016,SC2153,SC2154 # bats sets $stderr, and start_recording the pids.

load session

make_key() {
	od -An -N32 -tx1 /dev/urandom >"$1"
}

# decrypted KEY DIRECTORY: what verify says of its test:count events.
decrypted() (
	set -o pipefail
	"$LTTCTF" print --json --key-file "$1" "$2" | "$VERIFY" || echo "and a failure"
)

# Leaves 10 events in the trace, and 15 in the buffers of processes that have ended.
lose_daemon_and_key() {
	make_key key
	serve app
	begin --key-file key "$@"
	tell app emit=10
	[[ $* == *--flight* ]] || eventually status_is .events 10
	kill_daemon
	mv key old
	tell app emit=10
	end_with app raise=15
	"$WORKLOAD" emit=5
}

@test "a session whose key has changed or gone is held, and loses nothing" {
	lose_daemon_and_key
	assert_equal "$(grep -rlF "$(tr -d ' \n' <old)" "$TEST_RUNDIR"/{ledger,session-0})" ''
	ctl status
	assert_contains "$stderr" "cannot resume session \"main\" yet: its key file $PWD/key is missing"
	make_key key
	for command in start rotate clear destroy; do
		ctl_status 1 "$command"
		assert_contains "$stderr" "is on hold, and its events stay in their buffers: the key in $PWD/key has changed"
	done
	"$WORKLOAD" writer=1 emit=3
	# Neither another session nor another daemon lets the buffers go.
	ctl create other -o other -e 'test:*'
	ctl destroy other
	kill_daemon
	assert_equal "$(status_of .state main)" held
	mv old key
	ctl destroy main
	assert_contains "$stderr" '28 events from 3 processes, 0 lost'
	assert_equal "$(decrypted key trace)" '28 events, 0 skipped, up to 19'
}

@test "a held flight recorder goes on by itself when its key is back" {
	lose_daemon_and_key --flight
	ctl_status 1 snapshot
	mv old key
	eventually compgen -G 'trace/snapshot-*-crash'
	ctl snapshot -o shot
	assert_equal "$(decrypted key shot)" '25 events, 0 skipped, up to 19'
}

@test "shutdown and recover keep a held session, until its events can go to a new trace" {
	lose_daemon_and_key
	ctl_status 1 shutdown
	assert_contains "$stderr" '`lttctf recover -o DIR`'
	ctl_status 1 recover -o rest
	assert_contains "$stderr" 'is missing'
	make_key key
	ctl_status 1 recover
	assert_contains "$stderr" 'has changed'
	ctl recover -o rest
	assert_contains "$stderr" 'what is recovered has the new key'
	assert_equal "$(decrypted old trace)" '10 events, 0 skipped, up to 9'
	assert_equal "$(decrypted key rest)" '15 events, 10 skipped, up to 19'
}

@test "record leaves its events for recover if its new daemon lacks the key" {
	make_key key
	start_recording --key-file key -e 'test:*' -- "$WORKLOAD" emit=10 mark=ready await=go emit=5
	mv key old
	kill -KILL "$DAEMON"
	eventually grep -q 'is missing' stderr
	touch go
	finish_recording 125
	mv old key
	ctl recover
	assert_equal "$(decrypted key trace)" '15 events, 0 skipped, up to 14'
	assert_nothing_left
}

@test "a session whose directory cannot be had is held too" {
	serve app
	mkdir disk
	ctl create main -o disk/trace -e 'test:*'
	ctl start
	kill_daemon
	tell app emit=10
	mv disk away
	ctl_status 1 stop
	assert_contains "$stderr" 'is on hold'
	tell app emit=10
	mv away disk
	ctl destroy
	assert_equal "$(verified_in disk/trace)" '10 events, 0 skipped, up to 9'
}

@test "a process is counted once however many daemons see it, and again after clear" {
	serve app
	serve late
	begin
	for _ in 1 2 3; do
		tell app emit=1
		ctl status
		kill_daemon
	done
	tell late emit=1
	ctl stop
	assert_contains "$stderr" '4 events from 2 processes'
	ctl clear
	ctl start
	kill_daemon
	tell app emit=1
	ctl destroy
	assert_contains "$stderr" '1 event from 1 process,'
}

@test "record counts the same processes whether or not its daemon is killed" {
	# dash starts a command by vfork, and a subshell by fork.
	local script='/bin/true; /bin/true; (echo $$ >ready; read -r _ <gate; exec /bin/true); /bin/true'

	mkfifo gate
	for kills in 0 2; do
		start_recording -e @process -- sh -c "$script"
		for ((round = 0; round < kills; round++)); do
			sleep 0.5
			kill -KILL "$DAEMON"
			eventually has_ended "$DAEMON"
			has_new_daemon() { DAEMON=$(pgrep -P "$RECORDER" -x lttctf-sessiond -r S,R); }
			eventually has_new_daemon
		done
		echo >gate
		finish_recording 0
		assert_equal "$(closing_count processes)" 5
	done
}
