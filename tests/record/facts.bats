#!/usr/bin/env bats
# What a trace knows of itself: its rules and times, its processes' ends, and its snapshots' causes.
# shellcheck disable=SC2016,SC2154 # The dollar signs are jq's or a command's, and bats sets $stderr.

load ../session/session

# ask KIND QUERY [ARG]...: evaluates a jq program on a report, of ./trace unless another is given.
ask() {
	local arguments=("${@:3}")

	"$LTTCTF" report "$1" --json "${arguments[@]:-trace}" 2>/dev/null | jq -cr "$2"
}

# The workload NAME starts a span that does not end.
hang() {
	echo span=600000 >&"${INPUT[$1]}"
	eventually grep -q nanosleep "/proc/${PID[$1]}/wchan"
}

# assert_hung_until BEFORE AFTER [ARG]...: the open span ends between these two times.
assert_hung_until() {
	local trace=${3:-trace} began end

	began=$("$LTTCTF" print --json -e test:query "$trace" | grep -oP '^\{"time_ns":\K[0-9]+')
	end=$((began + $(ask calls '.tree[] | select(.name == "test:query") | .total_ns' "$trace")))
	((end > $1 - 1000000 && end < $2 + 1000000)) || fail "it ended at $end, not between $1 and $2"
}

now() {
	date +%s%N
}

@test "summary shows which events were chosen, and when" {
	before=$(now)
	record -e '@files,!libc:close' --filter 'fd == 1' --stacks -- true
	assert_equal "$(ask summary '.recorded[] | [.session, .ended, .rules]')" \
		'["record",true,[["enable","@files"],["filter","fd == 1"],["stacks","yes"],["disable","libc:close"]]]'
	assert_equal "$(ask summary ".recorded[0] | $before < .begin_ns and .begin_ns < .end_ns and .end_ns < $(now)")" true
	run -0 "$LTTCTF" report summary trace
	assert_contains "$output" "-e @files --filter 'fd == 1' --stacks -e '!libc:close'"
}

@test "each change of the rules and each pause is a period, also across a killed daemon" {
	serve app
	begin
	tell app emit=1
	ctl enable @locks
	kill_daemon
	ctl stop
	ctl start
	tell app emit=1
	ctl stop
	assert_equal "$(ask summary '[.recorded[].rules | map(.[1]) | join(",")]')" \
		'["test:*","test:*,@locks","","test:*,@locks"]'
	assert_equal "$(ask latency '.warnings[]')" 'this is partial: session "main" recorded nothing for a while'
	ctl destroy
	run -1 compgen -G "$TEST_RUNDIR/history-*"
}

@test "clear forgets the time that it discards" {
	serve app
	begin
	tell app emit=1
	before=$(now)
	ctl clear
	tell app emit=1
	ctl destroy
	assert_equal "$(ask summary "[.partial, (.recorded[] | .begin_ns > $before)]")" '[false,true]'
}

@test "a process's exit status or signal is known whatever events were chosen" {
	for ending in raise=11:139:SIGSEGV raise=9:137:SIGKILL 'exit=7:7:exit 7'; do
		IFS=: read -r step code shown <<<"$ending"
		record_status "$code" -e 'test:*' -- "$WORKLOAD" "$step"
		assert_equal "$(ask summary '.processes[].end')" "$shown"
	done
}

@test "record knows the signal even if the daemon was not looking" {
	start_recording -e 'test:*' -- "$WORKLOAD" mark=ready await=go "exec=$WORKLOAD" emit=1 raise=6
	stop_daemon
	touch go
	eventually test ! -e "/proc/$(<ready)"
	kill -CONT "$DAEMON"
	finish_recording 134
	assert_equal "$(ask summary '[.processes[].end]')" '["exec","SIGABRT"]'
}

@test "a snapshot says what fired it" {
	serve app
	begin --flight --snapshot-on test:slow --snapshot-on level:err
	tell app emit=1
	ctl snapshot
	tell app slow=1
	eventually has_parts 2
	tell app snapshot=1
	eventually has_parts 3
	# The shell would reap it at once, and an old kernel forgets the signal then.
	mkfifo hold
	sh -c '"$0" emit=1 mark=ready await=go raise=11 & exec cat hold' "$WORKLOAD" 3>&- &
	STARTED+=($!)
	eventually test -s ready
	ctl status
	touch go
	eventually has_parts 4
	ctl shutdown
	assert_equal "$(ask summary '.snapshots[] | [.cause, .pid, .event, .signal]')" "[\"command\",null,null,null]
[\"trigger\",${PID[app]},\"test:slow\",null]
[\"program\",${PID[app]},null,null]
[\"crash\",$(<ready),null,\"SIGSEGV\"]
[\"shutdown\",null,null,null]"
	run -0 "$LTTCTF" report summary trace/*-crash
	assert_contains "$output" "workload[$(<ready)] died of SIGSEGV"
}

@test "record --flight lists its snapshots too" {
	record --flight -e 'test:*' --snapshot-on test:query --longer-than 1ms -- "$WORKLOAD" span=2
	assert_equal "$(ask summary '.snapshots[] | "\(.cause) \(.event)"')" 'trigger test:query_end'
}

@test "an open span lasts until its process is killed, not until the recording ends" {
	serve app
	begin
	hang app
	ctl status
	sleep 0.2
	before=$(now)
	kill -KILL "${PID[app]}"
	wait "${PID[app]}" || true
	ctl status
	after=$(now)
	sleep 0.2
	ctl destroy
	assert_hung_until "$before" "$after"
}

@test "an open span lasts until the session stops, through chunks that lack its process" {
	serve app
	serve busy
	begin
	hang app
	for _ in 1 2; do
		tell busy emit=1
		ctl rotate
	done
	sleep 0.1
	before=$(now)
	ctl stop
	after=$(now)
	assert_hung_until "$before" "$after"
	sleep 0.1
	ctl destroy
	assert_hung_until "$before" "$after"
	ctl convert trace -o copy
	assert_hung_until "$before" "$after" copy
	ctl convert trace -o merged --merge
	assert_hung_until "$before" "$after" merged
	ctl convert trace -o cut --end "$((before - 50000000))"
	assert_hung_until "$((before - 50000000))" "$((before - 50000000))" cut
}

@test "an open span lasts until the snapshot, also through a pipe" {
	serve app
	ctl create main --flight -e 'test:*' --pipe "'$LTTCTF' receive -o trace"
	ctl start
	hang app
	sleep 0.1
	before=$(now)
	ctl snapshot
	after=$(now)
	ctl destroy
	assert_hung_until "$before" "$after"
	assert_equal "$(ask summary '[.snapshots[].cause, .recorded[].ended]')" '["command",false]'
}

@test "recover keeps the rules, and does not guess when an unwatched process ended" {
	serve app
	begin
	kill_daemon
	hang app
	kill -KILL "${PID[app]}"
	wait "${PID[app]}" || true
	after=$(now)
	sleep 0.2
	ctl recover
	assert_equal "$(ask summary '.recorded[].rules')" '[["enable","test:*"]]'
	assert_hung_until 0 "$after"
}

@test "a report whose events were not chosen says so" {
	record -e 'test:*' -- "$WORKLOAD" leak=5
	for kind in leaks memory files net locks; do
		run -0 "$LTTCTF" report "$kind" trace
		assert_contains "$output" 'The events that this report needs were not chosen'
		assert_equal "$(ask "$kind" '.not_chosen | length > 0')" true
	done
	record --stacks -e '@memory,!libc:free' -- "$WORKLOAD" malloc=5
	assert_equal "$(ask leaks '[.partial, .not_chosen]')" '[true,["libc:free"]]'
	ctl export trace -f folded --weight leaked
	assert_contains "$stderr" 'this is partial: libc:free was not chosen'
	record -- "$WORKLOAD" malloc=5
	for kind in leaks memory files net locks; do
		assert_equal "$(ask "$kind" '[.partial, .not_chosen]')" '[false,[]]'
	done
}

@test "a filter, a sample or a level makes the reports and exports that it touches partial" {
	record -e @memory --sample 1/3 -- "$WORKLOAD" malloc=5
	assert_matches "$(ask leaks '.warnings[]')" '^this is partial: libc:malloc, libc:free, .* were recorded with --sample 1/3$'
	serve app
	ctl create main -o other -e @memory
	ctl enable test:query --filter 'ms > 5'
	ctl enable 'level:*' --level warning
	ctl start
	tell app span=1 levels=0
	ctl destroy
	assert_equal "$(ask leaks .partial other)" false
	assert_equal "$(ask latency '.warnings[]' other)" "this is partial: test:query was recorded with --filter 'ms > 5'
this is partial: level:* was recorded with --level warning"
	ctl export other -f csv
	assert_contains "$stderr" 'test:query was recorded with --filter'
}

@test "events that were chosen late make a report partial" {
	serve app "$LTTCTF" run -- "$WORKLOAD"
	begin
	ctl enable @memory
	tell app leak=5
	ctl destroy
	assert_contains "$(ask leaks '.warnings[]')" 'were chosen for only a part of the recording'
}

@test "a copy says what convert left out of it" {
	record_status 139 -- "$WORKLOAD" malloc=5 raise=11
	ctl convert trace -o copy -e '!libc:free' --filter 'size != 5'
	assert_equal "$(ask leaks '[.not_chosen, .warnings]' copy)" \
		"[[\"libc:free\"],[\"this is partial: this copy was made with --filter 'size != 5'\"]]"
	ctl convert copy -o again --merge
	assert_equal "$(ask leaks .not_chosen again) $(ask summary '.processes[].end' again)" '["libc:free"] SIGSEGV'
}

@test "a copy that was cut has the processes that a report on that range has" {
	local query='[.totals.duration_ns, (.processes[] | [.end, .duration_ns]), (.waits[] | [.call, .time_ns])]'

	record_status 3 -- sh -c 'sleep 0.6; exit 3'
	ctl convert trace -o cut --end +300ms
	assert_equal "$(ask summary '[.totals.duration_ns, .processes[].end]' cut)" '[300000000,null,null]'
	assert_equal "$(ask summary "$query" cut)" "$(ask summary "$query" trace --end +300ms)"
	ctl convert cut -o again --merge
	assert_equal "$(ask summary .totals.duration_ns again)" 300000000
	ctl convert trace -o rest --begin +300ms
	assert_equal "$(ask summary .totals.duration_ns rest)" "$(ask summary .totals.duration_ns trace --begin +300ms)"
	ctl convert cut rest -o both --merge
	assert_equal "$(ask summary '[.processes[].end] | index("exit 3") != null' both)" true
}

@test "one copy makes up for what another of the same recording left out" {
	record -- "$WORKLOAD" malloc=5
	ctl convert trace -o heap -e @memory
	ctl convert trace -o other -e '!@memory'
	ctl convert heap other -o both --merge
	assert_equal "$(ask leaks '[.not_chosen, .notes, .partial]' heap other)" "$(ask leaks '[[], .notes, false]')"
	assert_equal "$(ask leaks .not_chosen both)" '[]'
	assert_equal "$(ask leaks '.not_chosen[0]' other)" libc:malloc
	record -- "$WORKLOAD" malloc=5
	assert_contains "$(ask leaks '.warnings[]' trace other)" 'were left out of some of these copies'
}

@test "a report warns of an allocator that the shim could not see, if it is about memory" {
	echo 'void *__libc_malloc(unsigned long); void *malloc(unsigned long n) { return __libc_malloc(n); } int main(void) {}' |
		cc -rdynamic -x c -o own -
	record -- ./own
	assert_contains "$(ask leaks 'select(.partial) | .warnings[]')" 'own has an allocator built in'
	assert_equal "$(ask files '[.partial, .warnings]')" '[false,[]]'
}

@test "an encrypted trace does not give its filters away" {
	printf '%064d\n' 7 >key
	record --key-file key -e 'test:*' --filter 'ms != 424242' -- "$WORKLOAD" slow=1
	assert_equal "$(ask summary .partial trace --key-file key)" true
	run -1 grep -r '!= 424242' trace
	record -e 'test:*' --filter 'ms != 424242' -- "$WORKLOAD" slow=1
	ctl convert trace -o copy --new-key-file key --filter 'ms != 424242'
	run -1 grep -r '!= 424242' copy
}

@test "a trace without facts says what it cannot know, and damaged facts do no harm" {
	record -e 'test:*' --filter $'ms\t>\n0' -- "$WORKLOAD" slow=1
	assert_equal "$(ask summary '.recorded[0].rules[1][1]')" $'ms\t>\n0'
	facts=$(echo trace/*/.recording)
	cp "$facts" whole
	rm trace/.recording
	for ((size = 0; size < $(wc -c <whole); size += 23)); do
		{ head -c "$size" whole && printf '\t-1\t99999999999999999999\\\n' && tac whole; } >"$facts"
		"$LTTCTF" report summary --json trace 2>/dev/null | jq -e '.totals.events > 0'
	done
	rm "$facts"
	assert_contains "$(ask summary '.notes[]')" 'does not say which events were chosen'
	record_status 137 -e @process -- "$WORKLOAD" raise=9
	assert_lacks "$(ask calls .notes)" 'may have lasted longer'
	find trace -name .recording -delete
	assert_contains "$(ask calls '.notes[]')" 'may have lasted longer'
}
