#!/usr/bin/env bats
# report why, on a program with one planted cause at a time.
# shellcheck disable=SC2016,SC2154 # jq has variables too, and bats sets $output.

load why

assert_chain_of_locks() {
	assert_answer '.slowest[0] | "\(.name) \(.fields.id)"' 'shop:order 2'
	assert_answer '.slowest[0] | top | "\(.kind) \(.name) \(.holder.name) \(at)"' \
		"lock stock_lock stock $(line slow.c reserve)"
	assert_answer '.slowest[0] | top | top | "\(.kind) \(.name) \(.holder.name)"' 'lock disk_lock disk'
	assert_answer '.slowest[0] | top | top | top | "\(.kind) \(.name) \(at)"' \
		"sleep usleep $(line slow.c nap)"
}

@test "a span's wait for a lock is followed through two holders to a sleep" {
	why --keep-trace trace -- "$SLOW" locks
	assert_chain_of_locks
	assert_answer '.totals.spans' 3
	run -0 "$LTTCTF" report why trace
	assert_matches "$output" 'shop:order\(id=2\) took [0-9.]+ m?s on slow\['
	assert_contains "$output" "waiting for stock_lock, at reserve $(line slow.c reserve)"
	assert_contains "$output" "sleeping in usleep, at nap $(line slow.c nap)"
	assert_lacks "$("$LTTCTF" print trace)" libc:malloc
	"$LTTCTF" export trace -o page.html
	grep -qF 'waiting for stock_lock, at' page.html
}

@test "libc calls alone give the same answer, and say what they cannot show" {
	record --stacks -- "$SLOW" locks
	why trace
	assert_chain_of_locks
	assert_answer '.slowest[1].causes | map(.kind) | join(" ")' other
	assert_contains "$(ask '.notes[]')" 'does not show when threads ran'
}

@test "events from outside alone find the holders too, even where perf events are refused" {
	"$REFUSED" "$LTTCTF" record -o trace -e @cpu,@sched -- "$SLOW" locks 3>&-
	why trace
	assert_answer '.program | top | "\(.kind) \(.name) \(.holder.name)"' 'lock stock_lock stock'
	assert_answer '.program | top | top | top | .kind' sleep
	assert_contains "$(ask '.notes[]')" 'no libc calls'
}

@test "processor time goes to the function that used it" {
	need_perf_events
	why -- "$SLOW" burn
	assert_answer '.slowest[0] | top | "\(.kind) \(.name) \(.time_ns > 2e8) \(functions[1])"' \
		'cpu burn true order'
}

@test "time in the kernel is called that, whether or not it can be sampled" {
	need_perf_events
	record -e @cpu,@sched -- "$SLOW" kernel
	why trace
	assert_answer '.program | top | "\(.kind) \(.name | contains("kernel"))"' 'cpu true'
}

@test "idle threads do not head the list, but a program that only sleeps is explained by that" {
	need_perf_events
	why -- "$SLOW" idlers
	assert_answer '.program | "\(.basis): \(top | .name)"' 'all threads: burn'
	assert_answer '.program.idle[0].name' ready
	why -- "$SLOW" nap
	assert_answer '.program | top | "\(.kind) \(at)"' "sleep $(line slow.c nap)"
	assert_answer '.program.duration_ns == .totals.duration_ns and .slowest == []' true
}

@test "a condition is followed to the thread that signalled it, and what follows it is no stall" {
	record --stacks -- "$SLOW" condition
	why trace
	assert_answer '.program | top | "\(.name) \(.holder.name) \(top | at)"' \
		"ready producer $(line slow.c nap)"
	assert_answer '[.slowest[] | select(.thread.tid == .thread.pid)] | length' 0
}

@test "joins are followed to the thread that ended last" {
	why -- "$SLOW" joins
	assert_answer '.program | top | "\(.kind) \(.holder.name) \(top | .kind)"' 'child last sleep'
}

@test "a wait for a file's lock names the file" {
	why -- "$SLOW" file-lock
	assert_answer '.program | top | "\(.kind) \(.name)"' "lock $PWD/guard"
}

@test "a server with no spans has its stall found, and its client the slow reply" {
	record --stacks -- "$SLOW" requests
	why trace
	assert_answer '.slowest | map(select(.type == "stall" and .thread.name == "server") | top |
		select(.kind == "sleep") | at) | join(" ")' "$(line slow.c nap)"
	assert_answer '.slowest | map(select(.type == "reply")) | length' 5
	assert_answer '.program | top | "\(.kind) \(.holder.name) \(top | at)"' \
		"net server $(line slow.c nap)"
}

@test "a wait on another epoll set, with a request in hand, is not idle" {
	record --stacks -- "$SLOW" requests 1
	why trace
	assert_answer '.slowest | map(select(.type == "stall" and .thread.name == "server") | top |
		select(.call == "epoll_wait") | at) | join(" ")' "$(line slow.c row)"
}

@test "a deadlock comes first" {
	record --stacks -- "$SLOW" deadlock 1
	why trace
	assert_rows '.deadlocks[] | "\(.thread.name) \(.lock) \(.holder.name)"' \
		'slow disk_lock backwards' 'backwards stock_lock slow'
	run -0 "$LTTCTF" report why trace
	assert_equal "${lines[0]}" 'Deadlock: 2 threads wait for each other'
}

@test "a shell's wait for a pipe leads to the command behind it" {
	why -- sh -c 'x=$(sleep 0.4; /bin/echo done)'
	assert_answer '[.program | top | recurse(top | values) | .kind] | unique | join(" ")' 'child sleep'
}

@test "make -j shows its critical path, from either kind of event" {
	local events

	need_command make
	need_perf_events
	cat >Makefile <<-'EOF'
		all: long short3
		long: ; until [ -s last ] && ! kill -0 $$(cat last) 2>/dev/null; do sleep 0.05; done # long
		short1: ; sleep 0.2
		short2: short1 ; sleep 0.2
		short3: short2 ; echo $$$$ >last
	EOF
	for events in '*' @cpu,@sched '*,@cpu,@sched'; do
		rm -rf trace last
		MAKEFLAGS='' record -e "$events" -- make -s -j2
		why trace
		assert_answer '.program | top | "\(.kind) \(.holder.name) \(.time_ns > 3e8)"' 'child sh true'
		assert_answer '.program | top | top | "\(.kind) \(.holder.name)"' 'child sleep'
		report summary trace
		assert_answer '[.processes[].process.pid] | length == (unique | length)' true
	done
}

@test "options choose the spans, and the part of the time" {
	local middle

	record --stacks -- "$SLOW" locks
	why trace --top 1
	assert_answer '"\(.slowest | length) \(.omitted.slowest)"' '1 2'
	why trace --filter 'id == 3'
	assert_answer '[.slowest[].fields.id] | join(" ")' 3
	why trace -e libc:usleep
	assert_answer '.slowest[] | "\(.name) \(.thread.name) \(top | .kind)"' 'libc:usleep disk sleep'
	middle=$(($(time_of -e libc:usleep_begin) + 100000000))
	why trace --begin "$middle" --end $((middle + 50000000))
	assert_answer '.slowest[] | "\(.fields.id) \(.duration_ns) \(.began_earlier) \(.finished)"' \
		'2 50000000 true false'
	assert_answer '.slowest[0] | top | top | top | "\(.name) \(.time_ns)"' 'usleep 50000000'
}

@test "lost events are a cause of their own, and a span whose beginning is among them is listed" {
	record --flight --buffer-size 16K -e '@files,@locks,@wait,shop:*' -- "$SLOW" long-span 2000
	run -0 "$LTTCTF" report why --json -o report.json trace
	assert_sums
	assert_answer .partial true
	assert_answer '.program.causes[] | select(.name == "lost events") | "\(.kind) \(.time_ns >= 4e8)"' \
		'other true'
	assert_answer '.slowest[] | "\(.name) \(.began_earlier)"' 'shop:order true'
}

has_chunks() {
	(($(find trace -maxdepth 1 -name 'chunk-*' | wc -l) >= $1))
}

@test "later chunks list a span that began earlier, and have only their own processor time" {
	local chunks earlier

	need_perf_events
	"$LTTCTF" record -o trace --rotate-every 150ms -e 'shop:*,@cpu,@sched' -- "$SLOW" gated 3>&- &
	STARTED+=($!)
	eventually test -e ready
	chunks=(trace/chunk-*)
	earlier=$((${#chunks[@]} + 1))
	eventually has_chunks $((earlier + 2))
	touch go
	wait "${STARTED[0]}"
	chunks=(trace/chunk-*)
	run -0 "$LTTCTF" report why "${chunks[@]:earlier}"
	assert_matches "${lines[0]}" '^shop:order took at least '
	report cpu "${chunks[@]:earlier}"
	cp report.json cpu.json
	report threads "${chunks[@]:earlier}"
	assert_answer ".totals.running_ns + 3e7 > $(jq .totals.time_ns cpu.json)" true
}

@test "a span keeps its causes when its beginning is no longer in memory" {
	record -e '*,!@memory' -- "$SLOW" long-span 120000
	why trace
	assert_answer '.slowest[0].causes | map(select(.name == "usleep"))[0].time_ns' \
		"$("$LTTCTF" report latency --json -e libc:usleep trace | jq '.spans[0].total_ns')"
}

@test "other reports give a call the time for which it was off the processor" {
	need_perf_events
	record -e '*,@cpu,@sched' -- "$SLOW" file-lock
	report summary trace
	assert_answer '.waits | map(select(.call == "usleep"))[0].time_ns >= 4e8' true
	report calls trace
	assert_answer '.functions | map(select(.name == "libc:usleep"))[0].self_ns >= 4e8' true
	assert_answer '[.tree[].name] | index("sched:off")' null
	report latency trace
	assert_answer '"\(.spans[-1].name) \(.attached)"' 'sched:off false'
	report latency -e libc:flock trace
	cp report.json latency.json
	report files -e libc:flock trace
	assert_answer .totals.time_ns "$(jq '.spans[0].total_ns' latency.json)"
}
