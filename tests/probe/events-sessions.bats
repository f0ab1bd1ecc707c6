#!/usr/bin/env bats
# What named sessions get from lttctf-probe.
# shellcheck disable=SC2016,SC2154 # jq expands, and bats sets $stderr.

load events

# observe OPTION...: a running session, which writes to ./trace, for $TARGET.
observe() {
	ctl create main -o trace "$@"
	ctl track --pid "$TARGET"
	assert_lacks "$stderr" 'no process'
	ctl start
}

# Lets the program go on to its step mark=done.
go_on() {
	touch go
	eventually test -s 'done'
}

is_stopped() {
	[[ $(ps -o state= -p "$TARGET") == T ]]
}

perf_events_of() {
	find "/proc/$1/fd" -lname '*perf_event*' | wc -l
}

@test "a tracked process is observed in all its threads, and stop leaves nothing unwritten" {
	in_background "$STEPS" waiters=3 idlers=1 mark=ready join threads=5 mark=done await=never
	observe -e @cpu,sched:off --frequency 999
	go_on
	ctl stop
	read_trace
	assert_equal "$(events 'named("cpu:time") | group_by(.tid) | map(select(time_ms >= 18)) | length >= 3')" true
	assert_equal "$(events 'named("sched:off_begin") | map(.tid) | unique | length')" 10
	assert_equal "$(cut -f 1,5 trace/steps-*/.recording | grep ^process | sort -u)" $'process\trunning'
}

@test "a wait from before a stop does not end after the next start, since the thread may have run" {
	local probe running

	in_background "$STEPS" mark=ready stop spin=20 mark=done stop
	eventually is_stopped
	observe -e sched:off
	probe=$(probe_of "$(session_daemon)")
	running=$(perf_events_of "$probe")
	ctl stop
	has_only_rings() { (($(perf_events_of "$probe") < running)); }
	eventually has_only_rings
	kill -CONT "$TARGET"
	eventually test -s 'done'
	eventually is_stopped
	ctl start
	kill -CONT "$TARGET"
	wait "$TARGET"
	ctl destroy
	assert_equal "$(events 'map(.name | select(startswith("sched:"))[10:]) | .[:3] | join(" ")')" \
		'begin begin end'
}

@test "threads that start while the events are being opened are not recorded twice" {
	in_background "$STEPS" churners=4 mark=ready join mark=done await=never
	observe -e sched:off
	go_on
	ctl destroy
	(($(closing_count lost) == 0)) || return 0
	assert_equal "$(events 'map(select(.name | startswith("sched:"))) | group_by(.tid) |
		map(map(.name[10:11]) | add | select(test("^(be)*b?$") | not))')" '[]'
}

@test "a program under lttctf run is sampled at 99 Hz, with its children, unless it is untracked" {
	in_background "$LTTCTF" run -- "$STEPS" mark=ready await=go child=100 mark=done await=on \
		name=untracked spin=50
	ctl create main -o trace -e @cpu
	ctl start
	go_on
	eventually status_is '[.processes[] | select(.ended | not).pid]' "[$TARGET]"
	assert_equal "$("$LTTCTF" list --json | jq -c '[.processes[].pid]')" "[$TARGET]"
	ctl untrack --name steps
	touch on
	wait "${STARTED[0]}"
	ctl destroy
	assert_equal "$(events 'samples | map(.fields.period_ns) | unique')" '[10101010]'
	assert_between "$(events "map(select(.pid != $TARGET)) | sampled_ms")" 50 1000
	assert_equal "$(events 'map(select(.context.thread_name == "untracked"))')" '[]'
}

@test "status has one row for an ended program that the shim and the probe both saw" {
	in_background "$LTTCTF" run -- "$STEPS" mark=ready await=go naps=3
	ctl create main -o trace -e sched:off,libc:usleep
	ctl start
	touch go
	wait "${STARTED[0]}"
	eventually status_is '[.processes[].ended] | unique' '[true]'
	assert_equal "$(status_of '[.processes[].pid]')" "[$TARGET]"
	assert_equal "$(status_of '.processes[0].buffers')" 2
}

@test "two sessions each get their own frequency and processes" {
	in_background "$STEPS" mark=ready await=never
	ctl create other -o other -e @cpu,sched:off
	ctl track --pid "$TARGET"
	ctl start
	in_background "$STEPS" mark=ready await=go spin=200 mark=done await=never
	ctl create slow -o slow -e @cpu --frequency 50
	ctl track --pid "$TARGET"
	ctl start
	observe -e @cpu --frequency 500
	go_on
	ctl shutdown
	assert_between "$(events 'samples | length')" 60 1000
	assert_between "$(events 'samples | length' slow)" 6 "$(($(events 'samples | length') / 8 + 2))"
	assert_equal "$(events "map(.pid == $TARGET) | unique" other)" '[false]'
}

@test "the probe runs only while a rule needs it, and has no events on a stopped session's threads" {
	local probe running

	in_background "$STEPS" idlers=2 mark=ready await=never
	ctl create main -o trace -e '*'
	ctl track --pid "$TARGET"
	ctl start
	run -1 probe_of "$(session_daemon)"
	ctl enable @sched
	probe=$(probe_of "$(session_daemon)")
	running=$(perf_events_of "$probe")
	ctl stop
	has_only_rings() { (($(perf_events_of "$probe") * 4 == running)); }
	eventually has_only_rings
	ctl disable '*'
	eventually has_ended "$probe"
	ctl enable @sched
	ctl start
	probe=$(probe_of "$(session_daemon)")
	ctl shutdown
	eventually has_ended "$probe"
}

@test "each chunk has the stacks of its samples, and rotate leaves nothing for the next" {
	in_background "$STEPS" mark=ready await=go name=first spin=50 name=second mark=done await=on spin=50
	observe -e @cpu --frequency 999
	go_on
	ctl rotate
	touch on
	wait "$TARGET"
	ctl destroy
	set -- trace/chunk-*
	assert_between "$(events 'map(select(.context.thread_name == "first")) | sampled_ms' "$1")" 25 1000
	assert_equal "$(events 'samples | map(select(.context.thread_name == "first"))' "$2")" '[]'
	# It has the stacks that its samples go on in too, each before its first use, and no others.
	assert_equal "$(events '(samples | map(.fields.stack) | unique - [0]) as $used |
		named("lttctf:stack") | map(.fields) | map(.id) as $ids |
		all(. as $one | .callers == 0 or ($ids | index($one.callers) | . and . < ($ids | index($one.id))))
		and ($ids | sort) == ($used + map(.callers) | unique - [0])' "$2")" true
	run -0 "$LTTCTF" print -e cpu:sample "$2"
	assert_matches "$output" 'at spin [^<]*(< take_step [^<]*)?< main'
}

@test "a snapshot has the latest samples, and a long wait triggers one" {
	in_background "$STEPS" idlers=1 mark=ready await=go spin=50 mark=done await=never
	observe --flight -e @cpu --frequency 999
	go_on
	ctl snapshot -o snapshot
	assert_between "$(events time_ms snapshot)" 45 5000
	ctl destroy
	rm -rf trace
	observe --flight --snapshot-on sched:off --open-for 50ms
	eventually has_parts 1
	assert_matches "$(cat trace/snapshot-*/.recording)" $'cause\ttrigger\t'"$TARGET"$'\tsteps\t0\tsched:off_begin'
}

@test "a flight recorder keeps only the last full journal of a process" {
	in_background "$STEPS" mark=ready await=go paths=400 mark=done await=never
	run -0 prlimit --fsize=$((2 << 20)) "$LTTCTF" create main -o trace --flight --buffer-size 64K \
		-e cpu:sample --frequency 999
	ctl track --pid "$TARGET"
	ctl start
	go_on
	has_two_files() { "$LTTCTF" status &>/dev/null && (($(find "$LTTCTF_RUNDIR" -name 'buffer-*' | wc -l) == 2)); }
	eventually has_two_files
	assert_between "$(status_of .overwritten)" 1 10000
	assert_equal "$(status_of '[.processes[].ended]')" '[false]'
	ctl snapshot -o snapshot
	run -0 "$LTTCTF" print snapshot -e cpu:sample
	assert_contains "$output" '< descend '
}

@test "too few descriptors for all threads are told of" {
	in_background "$STEPS" idlers=200 mark=ready await=never
	run -0 prlimit --nofile=$((100 + 2 * $(nproc --all))) "$LTTCTF" create main -o trace -e @cpu
	ctl track --pid "$TARGET"
	ctl start
	assert_matches "$stderr" 'steps cannot be sampled in all of its threads.*raise ulimit -Hn'
	ctl destroy
}

@test "only the CPUs that are present take descriptors, and one that is added is told of" {
	need_root
	unshare -m mount --bind /dev/null /sys/devices/system/cpu/present ||
		skip 'cannot mount in a namespace'
	in_background "$STEPS" mark=ready await=never
	echo 0 >present
	run -0 unshare -m sh -c 'mount --bind present /sys/devices/system/cpu/present && exec "$@"' - \
		"$LTTCTF" create main -o trace -e @sched
	ctl track --pid "$TARGET"
	ctl start
	assert_lacks "$stderr" CPUs
	assert_equal "$(perf_events_of "$(probe_of "$(session_daemon)")")" 2
	echo 0-1 >present
	ctl destroy
	assert_contains "$stderr" 'steps cannot be sampled on the CPUs that were added'
	assert_equal "$(events 'named("lttctf:notice") | length')" 1
}

@test "a session file keeps the frequency" {
	ctl create main -o trace -e @cpu --frequency 49
	ctl save main.ini
	grep -qx 'frequency = 49' main.ini
}
