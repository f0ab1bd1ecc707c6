#!/usr/bin/env bats
# watch, --pipe and receive.
# shellcheck disable=SC2016,SC2154 # The dollar signs are a command's, and bats sets $stderr.

load session

# watch_into FILE OPTION...
watch_into() {
	"$LTTCTF" watch "${@:2}" >"$1" 2>"$1.errors" 3>&- &
	WATCHER=$!
	STARTED+=($!)
	eventually grep -q watching "$1.errors"
}

@test "watch shows the events of a thread that then sleeps, with no session" {
	serve app
	watch_into seen -e 'test:slow'
	for ms in 1 2; do
		tell app emit=1 "slow=$ms"
		eventually grep -q "workload\[${PID[app]}\] test:slow(ms=$ms)" seen
	done
	assert_equal "$(wc -l <seen)" 2
	kill "$WATCHER"
	no_sessions() { [[ $("$LTTCTF" list --json | jq -c .sessions) == '[]' ]]; }
	eventually no_sessions
	run -1 compgen -G "$TEST_RUNDIR/watch-*"
}

@test "watch follows the current session's rules, and ends with it" {
	serve app
	ctl create main -o trace --flight -e test:slow --filter 'ms > 1'
	watch_into seen --json
	tell app slow=9
	ctl start
	tell app slow=1 slow=2 emit=1
	ctl enable test:count
	tell app emit=1
	ctl destroy
	wait "$WATCHER"
	assert_equal "$(jq -r '.fields.ms // .fields.serial' seen | xargs)" '2 1'
}

@test "a stopped watcher holds nobody up, and is told what it missed" {
	serve app
	begin --on-full wait
	watch_into seen --json
	kill -STOP "$WATCHER"
	tell app emit=500000
	ctl stop
	assert_equal "$(verified)" '500000 events, 0 skipped, up to 499999'
	kill -CONT "$WATCHER"
	ctl destroy
	wait "$WATCHER"
	missed=$(tr -d , <seen.errors | awk '/too fast to be shown/ { sum += $2 } END { print sum }')
	((missed > 0))
	assert_matches "$("$VERIFY" <seen)" "^$((500000 - missed)) events"
}

@test "--pipe and receive give the trace that a directory would have" {
	record_to_pipe() { run "-$1" --separate-stderr "$LTTCTF" record --pipe "${@:2}"; }
	record_to_pipe 0 "'$LTTCTF' receive -o trace" --checksum crc32 -e 'test:*' -- \
		"$WORKLOAD" emit=300000 fork=10 each=10 together=2
	assert_contains "$stderr" 'from 2 processes, 0 lost'
	assert_contains "$stderr" 'sent through the pipe'
	assert_equal "$(verified_in trace)" '300030 events, 0 skipped, up to 299999'
	assert_equal "$(closing_count events)" "$(count '')"
}

@test "a session's snapshots go through the pipe too" {
	serve app
	ctl create main --flight -e 'test:*' --pipe "'$LTTCTF' receive -o trace"
	ctl start
	tell app emit=3
	ctl snapshot
	ctl destroy
	assert_equal "$(verified_in trace/snapshot-000001-*)" '3 events, 0 skipped, up to 2'
}

store_stream() {
	"$LTTCTF" record --pipe 'cat >stream' --buffer-size 16K -e test:count -- "$WORKLOAD" emit=5000
}

@test "a stream that is cut anywhere leaves a valid trace" {
	store_stream
	size=$(stat -c %s stream)
	for length in $((size - 1)) $((size - 200)) $((size / 2)) $((size / 3)) 9000; do
		rm -rf trace
		run -1 "$LTTCTF" receive -o trace < <(head -c "$length" stream)
		assert_contains "$output" 'the stream was cut'
		assert_matches "$(verified_in trace)" '^[0-9]+ events, 0 skipped'
	done
}

@test "a gap in the stream shows as missing packets" {
	store_stream
	run -1 "$LTTCTF" receive -o trace < <(head -c 40000 stream && tail -c +50000 stream)
	assert_contains "$output" 'did not arrive whole'
	read_lossy_trace
	assert_matches "$(<warnings)" 'discarded [0-9]+ packets'
	assert_matches "$(verified_events)" ' [1-9][0-9]* skipped, up to 4999$'
}

@test "receive keeps earlier traces, reads the first format, and refuses what is no stream" {
	for _ in 1 2; do
		base64 -d "$BATS_TEST_DIRNAME/format-1.stream.base64" | "$LTTCTF" receive -o trace
	done
	assert_equal "$(values_in trace test:slow ms)" '42 42'
	run -1 "$LTTCTF" receive -o other </dev/zero
	assert_contains "$output" 'held no session'
	[[ ! -e other ]]
}

@test "the receiver writes only inside its directory" {
	mkdir -p box/trace outside
	ln -s ../../outside box/trace/link
	run -1 "$LTTCTF" receive -o box/trace < <(/usr/bin/python3 "$BATS_TEST_DIRNAME/frames.py" \
		'' ../up .. up "$PWD/outside" up '' "$PWD/outside/up" link up . ..)
	assert_contains "$output" 'received 5 traces'
	assert_equal "$(find . -type f -not -path './box/trace/*')" ''
}

@test "a --pipe command that fails is reported, and later events count as lost" {
	serve app
	ctl create main -e 'test:*' --pipe 'echo no route to host >&2; exit 255'
	ctl start
	eventually status_is '.warnings | length > 0' true
	tell app emit=10
	ctl_status 1 destroy
	assert_contains "$stderr" 'the --pipe command exited with status 255 (no route to host)'
	assert_contains "$stderr" '0 events from 1 process, 10 lost'
}

@test "a --pipe command that stalls holds up no other session, and every event is accounted for" {
	serve app
	ctl create far -e test:count --buffer-size 64K \
		--pipe "until [ -e go ]; do sleep 0.02; done; '$LTTCTF' receive -o far"
	ctl start
	begin --on-full wait --buffer-size 64K
	tell app emit=600000
	ctl destroy main
	assert_equal "$(verified)" '600000 events, 0 skipped, up to 599999'
	touch go
	ctl destroy far
	assert_equal "$("$LTTCTF" check --json far | jq -c '[.events + .lost, .lost > 0]')" '[600000,true]'
}

@test "a --pipe command that succeeds without reading everything is reported" {
	ctl create main --pipe 'until [ -e go ]; do sleep 0.02; done'
	"$LTTCTF" destroy 2>said 3>&- &
	destroyer=$!
	eventually status_is .state closing
	touch go
	wait "$destroyer" || failure=$?
	assert_equal "$failure" 1
	assert_contains "$(<said)" 'the trace did not get through whole'
}

@test "a new daemon says that it runs --pipe again, and receive sees where the old one was cut" {
	serve app
	ctl create main -e 'test:*' --pipe 'cat >>stream; echo >>ended'
	ctl start
	tell app emit=3
	ctl stop
	kill_daemon
	eventually test -e ended
	ctl start
	assert_contains "$stderr" 'runs the --pipe command again'
	tell app emit=2
	ctl destroy
	ctl_status 1 receive -o trace <stream
	assert_contains "$stderr" 'the stream was cut'
	assert_equal "$(verified_in trace)" '5 events, 0 skipped, up to 4'
}
