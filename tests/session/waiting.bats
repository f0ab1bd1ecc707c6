#!/usr/bin/env bats
# A wait for the daemon or its commands is announced and bounded, and a signal ends it cleanly.
# shellcheck disable=SC2016,SC2030,SC2031,SC2153,SC2154 # $1 is a command's; bats sets $stderr, and start_recording the pids.

load session

declare -gA WAITER=()

teardown() {
	touch go finish
	[[ -z ${DAEMON:-} ]] || kill -CONT "$DAEMON" 2>/dev/null || true
	kill -KILL "${STARTED[@]}" "${WAITER[@]}" 2>/dev/null || true
	timeout 20 "$LTTCTF" shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

UNTIL_FINISH='until [ -e finish ] || [ ! -e "$PWD" ]; do sleep 0.05; done'

# spawn NAME ARG...: a command in the background, whose messages go to NAME.said.
spawn() {
	env --default-signal "$LTTCTF" "${@:2}" >/dev/null 2>"$1.said" 3>&- &
	WAITER[$1]=$!
}

has_said() {
	grep -qF -- "$2" "$1.said"
}

# assert_ends NAME STATUS TEXT
assert_ends() {
	local status=0

	eventually has_ended "${WAITER[$1]}"
	wait "${WAITER[$1]}" || status=$?
	unset "WAITER[$1]"
	assert_contains "$(<"$1.said")" "$3"
	assert_equal "$status" "$2"
}

stop_user_daemon() {
	DAEMON=$(status_of .daemon_pid)
	stop_daemon
}

@test "each command names a stopped daemon and gives up, and has no effect later" {
	local commands=(status list stop destroy shutdown clear watch 'snapshot -o shot' 'save saved'
		'create new -o new/trace' 'enable other:*')

	export LTTCTF_WAIT_LIMIT=3s
	serve app
	begin --flight
	tell app emit=3
	spawn watcher watch
	eventually has_said watcher watching
	stop_user_daemon
	set -f
	for command in "${commands[@]}"; do
		# shellcheck disable=SC2086 # several words
		spawn "${command%% *}" $command
	done
	set +f
	for name in "${!WAITER[@]}"; do
		assert_ends "$name" 1 "gave up after 3s (LTTCTF_WAIT_LIMIT) of waiting for the daemon (pid $DAEMON), which is stopped; \`kill -CONT $DAEMON\`"
		has_said "$name" 'Ctrl-C ends the wait'
	done
	kill -CONT "$DAEMON"
	assert_equal "$("$LTTCTF" list --json | jq -c '[.sessions[] | select(.state != "watching") | [.state, (.rules | length)]]')" \
		'[["running",1]]'
	[[ ! -e shot && ! -e saved && ! -e new ]]
	ctl snapshot -o shot
	assert_equal "$(verified_in shot)" '3 events, 0 skipped, up to 2'
}

@test "a command goes on when the daemon does, and a quiet watch is left alone" {
	begin
	LTTCTF_WAIT_LIMIT=1s spawn watcher watch
	sleep 5
	ctl destroy
	assert_ends watcher 0 watching
	assert_lacks "$(<watcher.said)" waiting
	ctl create second -o second
	stop_user_daemon
	spawn start start
	eventually has_said start 'waiting for the daemon'
	kill -CONT "$DAEMON"
	assert_ends start 0 'started second'
}

@test "a signal ends the wait for a stopped daemon, and leaves no directory" {
	begin --flight
	stop_user_daemon
	spawn INT snapshot -o shot/deep
	spawn TERM create new -o new
	spawn HUP create other
	eventually test -d shot/deep -a -d new
	eventually compgen -G 'lttctf-other-*'
	for signal in INT TERM HUP; do
		kill "-$signal" "${WAITER[$signal]}"
	done
	for signal in INT TERM HUP; do
		assert_ends "$signal" $((128 + $(kill -l "$signal"))) 'stopped waiting for the daemon'
	done
	assert_equal "$(echo */)" trace/
}

# spawn_with_stopped_daemon NAME ARG...: its program ends while its daemon is stopped.
spawn_with_stopped_daemon() {
	local child

	rm -rf trace ready go
	spawn "$@" -e 'test:*' -- "$WORKLOAD" emit=10 mark=ready await=go emit=5
	eventually test -s ready
	child=$(pgrep -P "${WAITER[$1]}" -x lttctf || echo "${WAITER[$1]}")
	DAEMON=$(pgrep -P "$child" -x lttctf-sessiond)
	stop_daemon
	touch go
	eventually has_ended "$(<ready)"
}

assert_daemon_finishes() {
	kill -CONT "$DAEMON"
	eventually has_ended "$DAEMON"
	assert_equal "$(verified_in trace)" '15 events, 0 skipped, up to 14'
	assert_nothing_left
}

@test "record gives up on its stopped daemon, which finishes the trace later" {
	LTTCTF_WAIT_LIMIT=2s spawn_with_stopped_daemon record record -o trace
	assert_ends record 125 "gave up after 2s (LTTCTF_WAIT_LIMIT) of waiting for the daemon (pid $DAEMON)"
	assert_daemon_finishes
}

@test "a signal ends record's wait for its stopped daemon" {
	spawn_with_stopped_daemon record record -o trace
	eventually has_said record 'waiting for the daemon'
	kill -HUP "${WAITER[record]}"
	assert_ends record 125 'stopped waiting for the daemon'
	assert_daemon_finishes
}

@test "a signal ends the wait of a report on a program, which then reports nothing" {
	spawn_with_stopped_daemon report report summary -o summary --keep-trace trace
	eventually has_said report 'waiting for the daemon'
	kill -TERM "${WAITER[report]}"
	assert_ends report 1 'is not finished, so there is no report'
	[[ ! -e summary ]]
	assert_daemon_finishes
}

@test "record leaves a slow --pipe or --on-rotate command to finish, and frees its own output" {
	export LTTCTF_WAIT_LIMIT=2s
	run -125 timeout 20 "$LTTCTF" record -e 'test:*' --pipe "cat >stream; $UNTIL_FINISH; touch sent" \
		-- "$WORKLOAD" emit=10 3>&-
	assert_matches "$output" 'gave up after 2s .* for the --pipe command \(process group [0-9]+\)'
	run -125 timeout 20 "$LTTCTF" record -e 'test:*' -o chunks --rotate-every 100ms \
		--on-rotate "$UNTIL_FINISH; mv \"\$1\" trace" -- "$WORKLOAD" emit=5 sleep=400 emit=5 3>&-
	assert_contains "$output" 'of waiting for the --on-rotate command'
	mkdir trace
	touch finish
	eventually test -e sent
	eventually assert_nothing_left
	assert_equal "$(ls chunks) $(verified_in trace)" ' 10 events, 0 skipped, up to 9'
}

@test "a signal ends the wait for a command, even if it comes before the wait is announced" {
	spawn record record --pipe "cat >/dev/null; touch read; $UNTIL_FINISH" -- true
	eventually test -e read
	kill -TERM "${WAITER[record]}"
	assert_ends record 125 'stopped waiting for the --pipe command'
}

@test "the limit applies to each chunk, and not to all of them" {
	serve app
	begin --on-rotate "$UNTIL_FINISH; sleep 1; true"
	for _ in 1 2 3 4 5; do
		tell app emit=1
		ctl rotate
	done
	touch finish
	LTTCTF_WAIT_LIMIT=3s ctl destroy
	assert_contains "$stderr" 'waiting for the --on-rotate command'
}

@test "a --pipe command that never reads is ended, however little was sent" {
	run -125 timeout 25 "$LTTCTF" record --pipe "$UNTIL_FINISH" -- true
	assert_contains "$output" 'the --pipe command read nothing for 10 s, so it was ended'
	assert_contains "$output" 'the trace did not get through whole'
	assert_nothing_left
}

@test "a limit that is no time is refused" {
	LTTCTF_WAIT_LIMIT=soon ctl_status 1 create main -o trace
	assert_contains "$stderr" 'LTTCTF_WAIT_LIMIT cannot be "soon"'
	[[ ! -e trace ]]
}

@test "an interrupted receive says so, and leaves a valid trace or nothing" {
	"$LTTCTF" record --pipe 'cat >stream' --buffer-size 16K -e test:count -- "$WORKLOAD" emit=5000
	mkfifo input
	exec {input}<>input
	receive() {
		env --default-signal "$LTTCTF" receive -o "$1" <input 2>"$1.said" 3>&- &
		WAITER[$1]=$!
	}
	receive empty
	eventually test -d empty
	kill -INT "${WAITER[empty]}"
	assert_ends empty 130 'interrupted before'
	[[ ! -e empty ]]
	receive trace
	head -c 30000 stream >&"$input"
	eventually compgen -G 'trace/*/stream_0'
	kill -TERM "${WAITER[trace]}"
	assert_ends trace 143 'the stream was cut before its end'
	assert_matches "$(verified_in trace)" '^[0-9]+ events, 0 skipped'
}

# interrupt_at CALL ARG...: the command gets SIGTERM when it first makes that system call.
interrupt_at() {
	need_command strace
	run strace -o /dev/null -e "inject=$1:signal=TERM:when=1" "$LTTCTF" "${@:2}"
	[[ $output != *ptrace* ]] || skip "cannot use ptrace"
	assert_equal "$status" 143
}

@test "an interrupted save, snapshot or recover leaves its output whole" {
	serve app
	begin --flight
	tell app emit=10
	mkdir saved
	interrupt_at pwrite64 save saved/main
	assert_equal "$(ls -A saved)" main
	"$LTTCTF" save - | cmp - saved/main
	interrupt_at sendto snapshot -o shot
	assert_equal "$(verified_in shot)" '10 events, 0 skipped, up to 9'
	kill_daemon
	interrupt_at sendto recover -o rest
	assert_equal "$(verified_in rest)" '10 events, 0 skipped, up to 9'
}
