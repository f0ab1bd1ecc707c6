#!/usr/bin/env bats
# report latency, calls and summary.

load report

@test "latency's figures are those of the durations that babeltrace2 shows" {
	compile_server
	record -e app:request --stacks -- ./server
	rm -f trace/*/.clock
	read_trace --clock-seconds
	tr -d '[].' <events | while read -r time _ name _; do
		[[ $name == app:request_begin: ]] && begin=$time
		[[ $name != app:request_end: ]] || echo $((time - begin))
	done | sort -n >durations
	report latency trace
	# babeltrace2 rounds cycles to nanoseconds in its own way.
	assert_equal "$(jq --slurpfile all durations -r 'def near(x; share): (. - x | fabs) <= x * share + 2;
		.spans[0] | [.count, ([.histogram[].count] | add), (.min_ns | near($all[0]; 0)),
		(.p50_ns | near($all[99]; 0.004)), (.p99_ns | near($all[197]; 0.004)),
		(.max_ns | near($all[199]; 0))] | @csv' report.json)" 200,200,true,true,true,true
}

@test "calls shows one table when no call is inside another" {
	record -e libc:nanosleep -- sleep 0.01
	assert_equal "$("$LTTCTF" report calls trace | grep -c libc:nanosleep)" 1
	report calls trace
	assert_query '[.tree[].name, .functions[].name] | join(" ")' 'libc:nanosleep libc:nanosleep'
}

@test "the slowest instances have their fields and their line" {
	compile_server
	report latency --filter 'id >= 136 && id <= 138' -e 'app:*' -- ./server
	assert_query '.slowest[] | select(.fields.id == 137) | "\(.fields.path) \(.fields.parts) \(.duration_ns >= 60e6) \(at)"' \
		"/list [137,2] true $(line server.c span)"
	assert_query '[.slowest[].duration_ns] | [length, . == (sort | reverse)] | @csv' 3,true
}

@test "--by makes a row for each value, and names a field that no span has" {
	compile_server
	report latency --by path --keep-trace trace -- ./server
	assert_rows '.spans[] | "\(.name) \(.by) \(.count)"' \
		'app:request /list 150' 'app:request /item 50' 'libc:usleep null 401'
	run -0 "$LTTCTF" report latency --by pth trace
	assert_contains "$output" 'No span has the field "pth"'
}

@test "a span that the range cuts is counted whole" {
	compile_server
	record -e app:request -- ./server
	report latency trace --end "$(time_of --filter 'id == 10')"
	assert_query '.totals | "\(.spans) \(.half_spans)"' '11 0'
}

@test "calls is a tree whose times add up, in which recursion is not counted twice" {
	compile_server -finstrument-functions
	report calls -- ./server
	assert_rows '.tree[] | select(.name != "descend") | "\(.depth) \(.name) \(.calls)"' '0 main 1' \
		'1 serve 200' '2 app:request 200' '3 parse 400' '4 libc:usleep 400' '3 libc:usleep 1'
	assert_query '([.tree[].self_ns] | add) == .tree[0].total_ns' true
	assert_query '.functions[] | select(.name == "descend") | "\(.calls) \(.total_ns == .self_ns)"' '1000 true'
	assert_query '.functions[] | select(.name == "parse") | .definition[0].file | endswith("/server.c")' true
	report calls --top 1 -- ./server
	assert_query '[.tree[].name] | @csv' '"main","serve","app:request"'
}

@test "calls has the spans of --call" {
	compile heap heap.c
	report calls --call 'char *strdup(const char *s)' -- ./heap leak
	assert_query '.tree[] | select(.name == "call:strdup") | .calls' 36
}

@test "summary shows the process tree with each ending, the busiest events, waits and failures" {
	compile io io.c
	report --keep-trace trace -- sh -c './io; sh -c "kill -9 \$\$"; exit 3'
	assert_query '.processes[] | "\(.depth) \(.process.name) \(.end)"' '0 sh exit 3
1 io exit 0
2 io exit 0
1 sh SIGKILL'
	assert_query .totals.events "$("$LTTCTF" check --json trace | jq .events)"
	assert_query '.events[] | select(.name == "libc:sendfile") | .count' 2
	assert_query '.waits[] | select(.call == "wait") | "\(.thread.name) \(.calls)"' 'io 1'
	assert_query '.failures[] | select(.call == "open") | "\(.count) \(.error) \(.path) \(at)"' \
		"4 ENOENT missing $(line io.c missing)"
}

@test "a child that forks before its exec is one process, with its own children under it" {
	record -- sh -c '(/bin/true; exec /bin/echo); :'
	assert_equal "$(closing_count processes)" 3
	report trace
	assert_query .totals.processes 3
	assert_query '.processes[] | "\(.depth) \(.process.name) \(.end)"' '0 sh exit 0
1 echo exit 0
2 true exit 0'
	assert_query '([.processes[].events] | add) == .totals.events' true
}

@test "what a thread leaves open lasts until it exits or is joined, not until its process ends" {
	compile locks locks.c -finstrument-functions
	report calls --keep-trace trace -- ./locks outlive
	"$LTTCTF" export trace -f jsonl >rows
	first() { sed -En "/$1/ { s/^\{\"time_ns\":([0-9]+).*/\1/p; q }" rows; }
	assert_query '.functions[] | select(.name == "quit") | .total_ns' \
		$(($(first libc:pthread_exit) - $(first '"symbol":"quit"')))
	assert_query '.functions[] | select(.name == "await_cancellation") | .total_ns' \
		$(($(first libc:pthread_join_end) - $(first '"symbol":"await_cancellation"')))
}

@test "a span that is named like the start of a thread is only a span" {
	record -e libc:nanosleep -- sleep 0.01
	sed -i 's/"libc:nanosleep_/"libc:thread_start_/' trace/*/metadata
	report calls trace
	assert_query '.totals | "\(.calls) \(.unfinished)"' '1 0'
}

@test "a fork and its exec are one process where only the call tells of the exec, as in a late chunk" {
	record -- sh -c '(exec /bin/true); :'
	sed -i 's/"lttctf:exec"/"lttctf:else"/' trace/*/metadata
	report trace
	assert_query '.processes[] | "\(.depth) \(.process.name)"' $'0 sh\n1 true'
}

@test "the field of --by cannot act on the terminal" {
	record -e libc:nanosleep -- sleep 0.01
	run -0 "$LTTCTF" report latency --by $'\e[2J' trace
	assert_lacks "$output" $'\e'
}
