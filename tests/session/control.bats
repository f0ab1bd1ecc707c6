#!/usr/bin/env bats
# Named sessions: their daemon, their rules and their phases.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load session

@test "a program older than the daemon is traced from start to stop, and from start again" {
	serve app
	tell app emit=10
	ctl create main -o trace
	ctl enable 'test:*'
	tell app emit=10
	ctl start
	tell app emit=100
	ctl stop
	assert_matches "$stderr" '^lttctf: stopped main: 100 events from 1 process, 0 lost, .* next: lttctf print'
	assert_equal "$(verified_in trace)" '100 events, 20 skipped, up to 119'
	tell app emit=5
	ctl start main
	tell app emit=7
	ctl destroy
	assert_equal "$(verified_in trace)" '107 events, 25 skipped, up to 131'
	assert_equal "$(ls trace)" "workload-${PID[app]}"
}

@test "each rule is in force when its command returns" {
	serve app
	ctl create main -o trace
	ctl start
	assert_contains "$stderr" 'has no rules'
	for ((round = 0; round < 10; round++)); do
		ctl enable test:slow
		tell app "slow=$round"
		ctl disable 'test:*'
		tell app slow=-1
	done
	ctl stop
	assert_equal "$(values_in trace test:slow ms)" '0 1 2 3 4 5 6 7 8 9'
}

@test "run gives an unmodified program's libc calls to a later session" {
	serve app "$LTTCTF" run -- "$WORKLOAD"
	ctl create main -o trace -e libc:malloc --stacks
	ctl start
	tell app malloc=4321
	ctl stop
	read_trace
	assert_equal "$(count "\(${PID[app]}\) libc:malloc.*size = 4321.*stack = 1")" 1
	assert_equal "$(count 'lttctf:(process|stack):')" 2
	ctl_status 3 run -- sh -c 'exit 3'
	ctl_status 127 run -- no-such-program
}

@test "two sessions with different filters and policies each get exactly their own events" {
	serve app
	ctl create even -o even --on-full wait --buffer-size 8K -e test:count --filter '(serial & 1) == 0'
	ctl create late -o late --clock monotonic --checksum crc32 -e 'test:*' --filter 'serial >= 49000 || ms'
	ctl start even
	ctl start -s late
	tell app emit=50000 slow=5
	ctl shutdown
	assert_equal "$(verified_in even)" '25000 events, 24999 skipped, up to 49998'
	assert_equal "$(count test:slow)" 0
	assert_equal "$(verified_in late)" '1000 events, 49000 skipped, up to 49999'
	assert_equal "$(count test:slow)" 1
}

@test "eight sessions run at once, a ninth is refused, and places are used again" {
	serve app
	for n in {0..7}; do
		ctl create "s$n" -o "t$n" -e test:count --filter "(serial & 7) == $n"
		ctl start
	done
	ctl_status 1 create ninth -o ninth
	assert_contains "$stderr" 'there can be 8 sessions at once'
	[[ ! -e ninth ]]
	tell app emit=80
	ctl destroy s3
	begin
	tell app emit=8
	ctl shutdown
	assert_equal "$(verified_in t3)" '10 events, 66 skipped, up to 75'
	assert_equal "$(verified_in t7)" '11 events, 77 skipped, up to 87'
	assert_equal "$(verified_in trace)" '8 events, 80 skipped, up to 87'
}

@test "sessions that follow one another share one ring, and give its memory back" {
	serve app
	for round in 1 2 3; do
		ctl create main -o "trace$round" -e test:count --on-full wait
		ctl start
		tell app emit=200000
		ctl destroy
		assert_lacks "$stderr" overwrote
		assert_equal "$("$LTTCTF" check --json "trace$round" | jq .events)" 200000
		(($(du -k "$TEST_RUNDIR"/buffer-* | cut -f1) < 1024))
	done
}

@test "track narrows a session to some processes, and untrack leaves them out" {
	cp "$WORKLOAD" other
	serve first
	serve second
	serve third ./other
	begin
	all_emit() { for name in first second third; do tell "$name" "slow=$1"; done; }
	ctl track --pid "${PID[first]}"
	all_emit 1
	tell first fork=3
	ctl track --name 'oth*'
	all_emit 2
	ctl untrack --pid "${PID[first]}"
	all_emit 3
	ctl track --all
	all_emit 4
	ctl untrack --pid "${PID[second]}"
	all_emit 5
	tell second fork=2
	ctl destroy
	assert_equal "$(values_in "trace/workload-${PID[first]}" test:slow ms)" '1 2 4 5'
	assert_equal "$(values_in "trace/workload-${PID[second]}" test:slow ms)" '4'
	assert_equal "$(values_in "trace/other-${PID[third]}" test:slow ms)" '2 3 4 5'
	assert_equal "$(verified_in trace)" '2 events, 0 skipped, up to 1'
}

@test "track takes untrack back, and no later command narrows the session to that process" {
	serve first
	serve second
	begin
	ctl untrack --pid "${PID[first]}"
	ctl track --pid "${PID[first]}"
	tell second slow=1
	ctl enable other:thing
	tell second slow=2
	tell first slow=3
	ctl destroy
	assert_equal "$(values_in trace test:slow ms)" '1 2 3'
}

@test "tracking what cannot be traced is pointed out" {
	serve app
	begin
	ctl track --name worklaod --pid $$
	assert_contains "$stderr" 'is named "worklaod" yet; did you mean "workload"?'
	assert_contains "$stderr" "pid $$ is no process that can be traced"
	ctl untrack --all
	assert_contains "$stderr" 'main now tracks no process'
}

@test "start --for stops by itself" {
	serve app
	ctl create main -o trace -e 'test:*'
	ctl start --for 1h
	tell app emit=3
	ctl start --for 10ms
	eventually status_is .state stopped
	tell app emit=3
	assert_equal "$(verified_in trace)" '3 events, 0 skipped, up to 2'
}

@test "clear throws away what was recorded, and nothing else" {
	serve app
	begin
	tell app emit=10 fork=1
	ctl stop
	touch trace/notes
	ctl start
	tell app emit=10
	ctl clear
	assert_equal "$(ls trace)" notes
	rm trace/notes
	tell app emit=5
	ctl stop
	assert_contains "$stderr" ' 5 events from 1 process, 0 lost'
	assert_equal "$(verified_in trace)" '5 events, 20 skipped, up to 24'
}

@test "clear also forgets the losses of processes that had no buffer file" {
	begin
	prlimit --fsize=0 "$WORKLOAD" emit=10
	ctl clear
	prlimit --fsize=0 "$WORKLOAD" emit=3
	ctl destroy
	assert_equal "$(closing_count lost) $(checked .lost)" '3 3'
}

@test "stop shows every loss in the trace, and the session can go on" {
	serve app
	begin --buffer-size 4K
	for round in 1 2; do
		DAEMON=$(status_of .daemon_pid)
		stop_daemon
		tell app emit=1000
		kill -CONT "$DAEMON"
		ctl stop
		assert_contains "$stderr" "were lost in workload (pid ${PID[app]}); raise --buffer-size"
		assert_accounted $((1000 * round))
		ctl start
	done
}

@test "a stopped process delays no command" {
	serve app
	begin --on-full wait
	tell app emit=10
	kill -STOP "${PID[app]}"
	for command in 'enable kind:*' status rotate "track --pid ${PID[app]}" list stop start destroy shutdown; do
		read -ra words <<<"$command"
		ctl "${words[@]}"
	done
	is_in_state "${PID[app]}" T
	assert_equal "$(verified_in trace)" '10 events, 0 skipped, up to 9'
}

@test "a stale socket, or several first commands at once, give one daemon" {
	ctl create first -o first
	ctl destroy
	kill_daemon
	[[ -S $TEST_RUNDIR/socket ]]
	ctl_status 1 start
	assert_contains "$stderr" 'there is no session'
	local creators=()
	for n in 1 2 3 4; do
		"$LTTCTF" create "s$n" -o "t$n" 3>&- &
		creators+=($!)
	done
	for creator in "${creators[@]}"; do wait "$creator"; done
	assert_equal "$("$LTTCTF" list --json | jq -r '[.sessions[].name] | sort | join(" ")')" 's1 s2 s3 s4'
}

@test "shutdown and SIGTERM finish the traces, and a later daemon traces the same program" {
	serve app
	begin
	tell app emit=10
	daemon=$(status_of .daemon_pid)
	ctl shutdown
	eventually has_ended "$daemon"
	ctl shutdown
	assert_contains "$stderr" 'no daemon is running'
	"$BUILD/lttctf-sessiond" 3>&- &
	daemon=$!
	eventually test -S "$TEST_RUNDIR/socket"
	ctl create again -o again -e 'test:*'
	ctl start
	tell app emit=4
	kill -TERM "$daemon"
	wait "$daemon"
	assert_equal "$(verified_in trace)" '10 events, 0 skipped, up to 9'
	assert_equal "$(verified_in again)" '4 events, 10 skipped, up to 13'
	assert_equal "$(find "$TEST_RUNDIR" -type f ! -name 'buffer-*' -printf %f)" control
}

@test "a daemon that a traced shell starts does not trace itself" {
	"$LTTCTF" run -- sh -c '"$0" create main -o trace -e "*"' "$LTTCTF"
	run -1 grep liblttctf-preload "/proc/$(status_of .daemon_pid)/maps"
}

@test "deleting the runtime directory's files ends the daemon, and status says who is cut off" {
	serve app
	begin
	tell app emit=10
	daemon=$(status_of .daemon_pid)
	# The daemon may be quicker to remove some.
	rm -f "$TEST_RUNDIR"/*
	eventually has_ended "$daemon"
	assert_equal "$(verified_in trace)" '10 events, 0 skipped, up to 9'
	ctl create again -o again
	ctl status
	assert_contains "$stderr" "1 process (pid ${PID[app]}) cannot be traced until restarted"
}

@test "another user can neither control the daemon nor read its buffers or traces" {
	need_root
	serve app
	chmod 755 "$TEST_RUNDIR"
	mkdir -m 755 "$TEST_RUNDIR/open"
	cp "$LTTCTF" "$TEST_RUNDIR/open"
	ctl create main -o "$TEST_RUNDIR/open/trace" -e 'test:*'
	ctl start
	tell app emit=10
	ctl stop
	other() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
	run -1 other "$TEST_RUNDIR/open/lttctf" destroy
	assert_contains "$output" "it is another user's"
	for file in "$TEST_RUNDIR"/{control,ledger,session-0,buffer-*,open/trace/*/stream_0}; do
		[[ -f $file ]]
		run -1 other cat "$file"
	done
	# Even through a socket whose mode lets anyone in.
	chmod 777 "$TEST_RUNDIR/socket"
	assert_equal "$(other /usr/bin/python3 - "$TEST_RUNDIR/socket" 'do' shutdown <"$BATS_TEST_DIRNAME/request.py")" 'no reply'
	assert_equal "$(status_of .name)" main
}

@test "wrong usage exits with 2, a refusal with 1, and each names the way out" {
	refused() {
		ctl_status "$1" "${@:3}"
		assert_contains "$stderr" "$2"
	}
	refused 2 'create needs a name' create
	refused 2 'cannot be named "../x"' create ../x
	refused 2 'did you mean "--flight"?' create x --fligth
	refused 2 'give the session --flight' create x --snapshot-on a:b
	refused 2 'takes the place of -o' create x -o x --pipe cat
	refused 2 'less than one chunk' create x --keep 1M --rotate-size 2M
	refused 2 'choose cpu' create x --context tid
	refused 2 'enable needs a pattern' enable
	refused 2 'give a share such as 1/100' enable a:b --sample 2/3
	refused 2 'choose emerg' enable a:b --level loud
	refused 2 'belongs after --snapshot-on' enable a:b --longer-than 1s
	refused 2 'simplify it' enable a:b --filter "$(printf 'a||%.0s' {1..200})a"
	refused 2 'give a time such as 30s' start --for soon
	refused 2 'track needs --pid' track
	refused 2 'did you mean "status"?' stauts
	refused 1 'there is no session' status
	assert_equal "$(echo */)" '*/'
	ctl create main -o trace
	refused 1 'there is a session "main" already' create main -o other
	refused 1 'session "main" writes to' create other -o trace
	refused 1 'did you mean "main"?' stop mian
	refused 1 'give the session --flight' enable --snapshot-on a:b
	refused 1 'is no flight recorder' snapshot -o shot
	refused 1 'use globs to make them fewer' enable "$(seq -s, -f 'test:e%g' 2000)"
	assert_equal "$(status_of .rules)" '[]'
	ctl create other -o other
	ctl destroy
	refused 1 'give -s with one of these: main' destroy
	assert_equal "$(echo */)" 'other/ trace/'
}
