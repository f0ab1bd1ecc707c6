#!/usr/bin/env bats
# The figures of top, through --json.
# shellcheck disable=SC2016,SC2154 # The dollar signs are jq's, and bats sets $stderr.

load live

# top_json ARG...: leaves the objects in ./seen.
top_json() {
	ctl top --json --on-full wait "$@"
	echo "$output" >seen
}

# assert_as_reported VIEW KIND TABLE FILTER: the same rows, and at least one.
assert_as_reported() {
	local reported

	reported=$("$LTTCTF" report "$2" trace --json | jq -c "[.$3[] | $4] | sort")
	[[ $reported != '[]' ]]
	assert_equal "$(last_of seen "[$1[] | $4] | sort")" "$reported"
}

@test "live totals equal the reports on the same run, also of processes that came and went" {
	ctl create main -o trace -e '*' --stacks --on-full wait
	ctl start
	start_live seen top --json --interval 50ms --on-full wait
	"$LTTCTF" run -- "$WORKER" spans=20000 files=20 misses=3 sends=50 contend=8000 keep=7 level=2.5 \
		children=200 slow=60 level=-4
	ctl destroy
	wait "$LIVE"
	assert_equal "$(last_of seen '[.last, .lost, .partial]')" '[true,0,false]'
	assert_as_reported '(.spans + .calls)' latency spans '[.name, .count]'
	assert_as_reported .files files files '[.path, .calls, .opens, .failures, .read_bytes, .written_bytes]'
	assert_as_reported .peers net peers '[.name // .peer, .calls, .connections, .sent_bytes, .received_bytes]'
	assert_as_reported .counters counters counters '[.name, .updates, .min, .max]'
	assert_equal "$(last_of seen '[.locks[].acquisitions, 0] | add')" \
		"$("$LTTCTF" report locks trace --json | jq .totals.acquisitions)"
	assert_equal "$(last_of seen '[.locks[].waits, 0] | add')" \
		"$("$LTTCTF" report locks trace --json | jq .totals.waits)"
	assert_equal "$(last_of seen '[([.heap[].allocations] | add), ([.heap[].allocated_bytes] | add)]')" \
		"$("$LTTCTF" report memory trace --json | jq -c '.totals | [.allocations, .allocated_bytes]')"
	assert_equal "$(jq -s '[.[].spans[] | select(.name == "work:quick").change.count] | add' seen)" 20200
}

@test "top and watch make no file or directory" {
	need_command strace
	strace -o /dev/null true || skip 'strace does not work here'
	serve app "$WORKER"
	begin
	for command in top watch; do
		rm -f seen
		strace -o calls -e trace=%file "$LTTCTF" "$command" --json --all -e 'work:*' >seen 2>"$command.errors" 3>&- &
		eventually grep -q watching "$command.errors"
		tell app spans=1
		eventually grep -q work:quick seen
		kill "$(pgrep -P $!)"
		wait $! || true
		grep -q O_RDONLY calls
		run -1 grep -E 'O_CREAT|O_TMPFILE|O_WRONLY' calls
		assert_equal "$(grep -c 'mkdir.* = 0' calls)" 0
	done
}

@test "a process that still runs has its heap and counters, whichever thread frees a block" {
	serve app "$LTTCTF" run -- "$WORKER"
	start_live seen top --json --interval 50ms -e '@memory,work:*' --stacks --on-full wait
	tell app keep=5 contend=10000 level=3.5
	eventually shows seen '[.counters[].level]' '[3.5]'
	assert_equal "$(last_of seen '[.heap[] | select(.site | startswith("keep_block")) | .bytes, .blocks]')" '[5000,5]'
	assert_equal "$(last_of seen '[.heap[] | select(.site | startswith("take_turns")) | .blocks] | add')" 1
	assert_equal "$(last_of seen '[.spans[] | .name, .count]')" '["work:request",19999]'
	kill "${PID[app]}"
	eventually shows seen '[([.heap[].bytes] | add), .counters[].level]' '[0,0]'
	kill "$LIVE"
	wait "$LIVE"
	assert_equal "$(last_of seen .last)" true
}

@test "the heap that top shows is what report growth finds on the same run" {
	serve app "$LTTCTF" run -- "$WORKER"
	ctl create main -o trace -e @memory --stacks --on-full wait
	ctl start
	start_live seen top --json --interval 50ms --stacks --on-full wait
	tell app keep=300 contend=100
	ctl stop
	eventually shows seen '[.heap[].bytes] | add' \
		"$("$LTTCTF" report growth trace --json | jq -e '[.growth[] | select(.kind == "heap").bytes] | add')"
}

@test "an interval has percentiles of its own, and none if nothing ended in it" {
	serve app "$WORKER"
	start_live seen top --json --interval 50ms -e work:slow
	tell app slow=200
	eventually shows seen '[.spans[] | .count, .rate, .change.p50_ns, .p50_ns >= 2e8]' '[1,0,null,true]'
	tell app slow=0 slow=0 slow=0
	eventually shows seen '[.spans[] | .count, .max_ns >= 2e8]' '[4,true]'
	# The slow span of an earlier interval would be more than all that a later one has.
	assert_equal "$(head -n "$(wc -l <seen)" seen |
		jq -s '[.[].spans[].change | select(.count > 0) | .max_ns <= .total_ns * 1.01] | all')" true
}

@test "top follows a running process, which runs on afterwards" {
	serve app "$WORKER"
	start_live seen top --json --interval 50ms -p "${PID[app]}" -e 'work:*'
	tell app spans=12
	eventually shows seen '[.spans[] | .name, .count]' '["work:quick",12]'
	kill "$LIVE"
	wait "$LIVE"
	tell app spans=1
}

@test "by default a program's functions and allocations are sampled" {
	top_json -- "$WORKER" burn=300 keep=5000
	[[ $(last_of seen .warnings)$stderr != *'cannot be sampled'* ]] || skip 'cannot use perf events'
	assert_equal "$(last_of seen '[.functions[] | select(.module == "worker")][0].function')" '"burn"'
	assert_equal "$(last_of seen '[.sampled_heap, (.heap | max_by(.allocations).site)]')" \
		'[true,"keep_block < take_step < main"]'
}

@test "top samples the allocations of a session that does" {
	ctl create main -o trace -e @memory --sample-bytes 64K
	ctl start
	start_live seen top --json --interval 50ms
	"$LTTCTF" run -- "$WORKER" keep=5000
	ctl destroy
	wait "$LIVE"
	assert_equal "$(last_of seen '[.sampled_heap, .events < 1000, ([.heap[].allocations] | add) > 1000]')" '[true,true,true]'
}

@test "the program's status is top's, and its output stays out of the JSON" {
	ctl_status 7 top --json -e libc:write -- sh -c 'echo noise; exit 7'
	assert_equal "$(jq -sc '.[-1] | [.last, .calls[].count]' <<<"$output")" '[true,1]'
	assert_equal "$stderr" noise
	ctl_status 127 top --json -- ./none
	assert_equal "$output" ''
}

@test "a filter chooses what counts, and what it leaves out still names the files" {
	top_json -e 'work:*' --filter 'turn >= 90' -- "$WORKER" spans=100
	assert_equal "$(last_of seen '[.spans[].count]')" '[10]'
	top_json -e @files --filter 'ret == 7' -- "$WORKER" file=one
	assert_equal "$(last_of seen '[.files[] | select(.written_bytes > 0) | .path, .calls]')" "[\"$PWD/one\",1]"
}

@test "rows beyond the limit share one, and nothing is left out of the sums" {
	top_json -e @files --max-rows 5 -- "$WORKER" files=30
	assert_equal "$(last_of seen '[(.files | length), ([.files[].written_bytes] | add)]')" '[6,210]'
	assert_contains "$(last_of seen '[.files[].path]')" '"(other)"'
	top_json -e @files --max-rows 1000000 -- "$WORKER" misses=25000
	assert_equal "$(last_of seen '[(.files | length) < 20010, ([.files[] | select(.path | test("none|other")).failures] | add)]')" \
		'[true,25000]'
}

@test "requests that never end take bounded memory, are told, and displace none of another process" {
	local command

	serve app "$LTTCTF" run -- "$WORKER"
	serve leaky "$LTTCTF" run -- "$WORKER"
	for command in 'top --json --interval 50ms' watch; do
		# shellcheck disable=SC2086 # several words
		start_live seen $command -e 'work:*' --filter '$duration > 0' --on-full wait
		tell app begins=1000
		tell leaky unended=20000
		tell app ends=1000
		if [[ $command == watch ]]; then
			eventually eval '(($(grep -c "work:job(key=[0-9]*) <" seen) == 1000))'
			eventually grep -q 'too many requests were open' seen.errors
		else
			eventually shows seen '[.spans[].count, .partial]' '[1000,true]'
			assert_contains "$(last_of seen .warnings)" 'too many requests were open'
		fi
		(($(awk '$1 == "RssAnon:" { print $2 }' "/proc/$LIVE/status") < 60000))
		kill "$LIVE"
	done
}

@test "a request that is open while its session stops and starts is told, live and in reports" {
	serve app "$LTTCTF" run -- "$WORKER"
	ctl create demo -o trace -e 'work:*'
	ctl start
	start_live seen top --json --interval 50ms
	ctl stop
	ctl start
	tell app begins=1 ends=1 begins=1 spans=1
	eventually shows seen '[([.spans[].count] | add), .partial]' '[2,false]'
	ctl stop
	tell app ends=1 begins=1
	ctl start
	tell app ends=1
	eventually shows seen '[([.spans[].count] | add), .partial]' '[3,true]'
	assert_contains "$(last_of seen .warnings)" 'changed its rules while requests were open'
	ctl destroy
	ctl report latency trace
	assert_contains "$output" "1 request was open while events were lost or the session's rules changed"
	ctl report why trace
	assert_contains "$output" "the end may be a later request's"
}

@test "a stopped top holds up no program and no session, and counts each event that it missed" {
	serve app "$WORKER"
	ctl create main -o trace -e 'work:*' --on-full wait
	ctl start
	start_live seen top --json --interval 50ms --buffer-size 64K
	kill -STOP "$LIVE"
	tell app spans=200000
	kill -CONT "$LIVE"
	eventually shows seen '[.events + .lost, .lost > 0, .partial]' '[400000,true,true]'
	ctl destroy
	assert_contains "$stderr" '400,000 events from 1 process, 0 lost'
	wait "$LIVE"
	assert_contains "$(<seen.errors)" 'events that were lost'
}

@test "top goes on with a new daemon, and says that its figures may be short" {
	mkfifo steps
	exec {steps}<>steps
	"$LTTCTF" top --json --interval 50ms -e 'work:*' -- "$WORKER" obey <steps >seen 2>errors {steps}>&- 3>&- &
	STARTED+=($!)
	echo spans=3 >&"$steps"
	eventually shows seen '[.spans[].count]' '[3]'
	kill -KILL "$(pgrep -P "$(pgrep -P $!)" -x lttctf-sessiond)"
	eventually shows seen .partial true
	echo spans=4 >&"$steps"
	exec {steps}>&-
	wait $!
	assert_equal "$(last_of seen '[.spans[].count]')" '[7]'
	assert_contains "$(last_of seen .warnings)" 'a new daemon has taken over'
}

@test "top explains wrong usage" {
	refuses() {
		ctl_status "$1" top "${@:3}"
		assert_contains "$stderr" "$2"
	}
	refuses 1 'use --json without one' -- true
	refuses 2 'at least 50ms' --json --interval 1ms
	refuses 2 'no view "spam"' --view spam
	refuses 2 'from 1 to' --json --max-rows 0
	refuses 2 'not both' --json -p $$ -- true
	refuses 2 'is for a session' --json -s main -- true
	refuses 2 'needs a program to run, or -p' --json --function main
	refuses 2 'filter' --json --filter 'a ==' -- true
	refuses 1 'no session' --json -s main
}
