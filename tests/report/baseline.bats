#!/usr/bin/env bats
# --baseline, in reports and exports.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # bats sets $output and $stderr.

load report

# record_versions EVENTS [FLAG]...: records ./before, rebuilds the program, and records ./trace.
record_versions() {
	compile versions versions.c "${@:2}"
	record --stacks -e "$1" -- ./versions
	mv trace before
	[[ -n ${LOSE_BINARY:-} ]] || "$LTTCTF" report --keep-binaries before >/dev/null
	compile versions versions.c -DLATER "${@:2}"
	record --stacks -e "$1" -- ./versions
}

# This leaves out what libc allocates for a thread.
PLANTED='size == 100 || size == 300 || size == 900 || size == 5000 || size == 7000'

assert_planted_sites() {
	report memory --baseline before --filter "$PLANTED" trace
	assert_rows '.sites[] | "\(.match) \(.bytes) \(.change.bytes) \(.change.allocations)"' \
		'both 3000 2000 20' 'new 300 300 1' 'gone 0 -900 -1' 'both 5000 0 0' 'both 7000 0 0'
}

@test "after a rebuild that moves every line, only what changed is shown, the largest first" {
	record_versions @memory
	assert_planted_sites
	assert_query '.totals | "\(.change.allocations) \(.allocated_bytes - .baseline.allocated_bytes)"' '20 1400'
	assert_query '.warnings | length' 0
	report memory --baseline before trace
	assert_query '[.peak[:3][] | "\(.change.bytes) \(.stack[1].function)"] | join(",")' '2000 growing,-900 fixed,300 steady'
	run -0 "$LTTCTF" report memory --baseline before trace
	assert_matches "$output" ' \+20 +\+[0-9.]+%  allocations'
	assert_matches "$output" $'\n +0 B +900 B +-900 B +-1  gone  get versions.c:[0-9]{2} < fixed '
	assert_matches "$output" $'\n +300 B +0 B +\\+300 B +\\+1  new   get versions.c:10[0-9]{2} < steady '
	assert_contains "$output" '... and 3 unchanged'
	report leaks --baseline before trace
	assert_query '"\(.totals.change.bytes) \([.leaks[].change.bytes] | add)"' '1400 1400'
	echo leak:steady >known
	report leaks --baseline before --suppress known trace
	assert_query '"\(.totals.change.bytes) \(.suppressed[0].change.bytes)"' '1100 300'
}

@test "leaks match by their kind too, but only if both runs were scanned" {
	record_versions @memory
	report leaks --baseline before --keep-trace scanned --keep-binaries -- ./versions
	assert_rows '.leaks[] | select(.change.bytes != 0) | "\(.match) \(.change.bytes)"' 'both 2000' 'gone -900' 'new 300'
	assert_query .totals.change.lost_bytes null
	run -1 "$LTTCTF" report leaks --baseline before scanned --fail-if 'change.lost_bytes > 0'
	assert_contains "$output" 'in the baseline, no process was scanned'
	compile versions versions.c
	report leaks --baseline scanned -- ./versions
	assert_query '[.leaks[] | select(.kind == "lost" or .kind == "indirect").change.bytes] | add' \
		"$(query .totals.change.lost_bytes)"
}

@test "rows match in a program without debug data, in a stripped one, and without a build id" {
	for flag in -g0 -s -Wl,--build-id=none; do
		rm -rf before
		record_versions @memory "$flag"
		assert_planted_sites
		assert_query '.warnings | length' 0
	done
}

@test "without the baseline's binary the report says so, and still matches by order and size" {
	LOSE_BINARY=1 record_versions @memory
	assert_planted_sites
	assert_matches "$(query '.warnings[0]')" '^baseline: .*/versions has changed since'
	assert_contains "$(query '.notes[]')" 'give --keep-binaries'
	echo leak:steady >known
	run -1 "$LTTCTF" report leaks --baseline before --suppress known --fail-if 'change.bytes > 0' trace
}

@test "in one build, another line of the same function is another row" {
	compile heap heap.c
	record --stacks -e @memory -- ./heap leak
	"$LTTCTF" convert trace -o before --filter 'size != 9' 2>/dev/null
	"$LTTCTF" convert trace -o after --filter 'size != 3' 2>/dev/null
	report memory --baseline before after
	assert_rows '.sites[] | select(.match != "both") | "\(.match) \(at)"' \
		"new $(line heap.c aligned)" "gone $(line heap.c unresized)"
}

@test "in every report, a run does not differ from itself, and the changes of rows add up" {
	record_versions '*,@cpu,@sched' -finstrument-functions
	for kind in $(report_kinds); do
		report "$kind" --baseline trace trace
		assert_query '[.. | .change? | objects | .[] | select(. != 0 and . != null)] | length' 0
		assert_query '[.. | .match? | strings | select(. != "both")] | length' 0
		report "$kind" --baseline before trace
		assert_query '.totals | (keys - ["change", "baseline"]) == (.change | keys)' true
		"$LTTCTF" report "$kind" --baseline before trace | grep -q '^Baseline: '
	done
	report calls --baseline before trace
	assert_query '[.tree[].change.self_ns] | add' "$(query .totals.change.total_ns)"
	assert_query '.tree | . as $rows | [range(1; length) | select($rows[.].name == "get") | "\($rows[. - 1].name) \($rows[.].change.calls)"] | sort | join(",")' \
		'fixed -1,growing 20,steady 1'
	report locks --baseline before trace
	assert_query '.locks[] | "\(.lock) \(.match) \(.change.acquisitions)"' '0x* both 20'
	report why --baseline before trace
	assert_query '[.program_causes[] | select(.kind == "cpu").change.time_ns] | add // 0' "$(query '.totals.change.cpu_ns // 0')"
}

@test "pids, temporary names and the ports that the kernel chose do not make rows differ" {
	cat >run.py <<-'EOF'
		import os, socket, sys
		os.mkdir(sys.argv[1])
		for name in "part1", "part2", sys.argv[2]:
		    open(f"{sys.argv[1]}/{name}", "w").write("x" * int(sys.argv[3]))
		open(f"/proc/{os.getpid()}/status").close()
		server = socket.create_server(("127.0.0.1", 0))
		socket.create_connection(server.getsockname()).send(b"x" * int(sys.argv[3]))
	EOF
	record -e @files,@net -- python3 -S run.py tmp.Xk3fQz old 10
	mv trace before
	record -e @files,@net -- python3 -S run.py tmp.aB9wLm fresh 25
	report files --baseline before trace
	assert_rows '.files[] | select(.path | test("/tmp[.][*]/|/status$")) | "\(.path | split("/")[-2:] | join("/")) \(.match) \(.change.written_bytes)"' \
		'tmp.*/part1 both 15' 'tmp.*/part2 both 15' 'tmp.*/fresh new 25' 'tmp.*/old gone -10' '*/status both 0'
	report net --baseline before trace
	assert_query '.peers[] | select(.sent_bytes > 0) | "\(.name) \(.match) \(.change.sent_bytes)"' 'tcp 127.0.0.1:* both 15'
}

@test "a span that only one run has gets no change of its percentiles" {
	compile_server
	record -e app:request -- ./server
	"$LTTCTF" convert trace -o before --filter 'path == "/list"' 2>/dev/null
	report latency --by path --baseline before trace
	assert_rows '.spans[] | "\(.by) \(.match) \(.change.count) \(.change.p99_ns)"' '/item new 50 null' '/list both 0 0'
}

@test "what the baseline lost or lacks is told, and a wrong one is refused before the program runs" {
	compile heap heap.c
	record --flight --buffer-size 16k -e @memory -- ./heap churn 20000
	mv trace lossy
	record -e @files -- ./heap leak
	mv trace other
	report memory --baseline lossy -- ./heap leak
	assert_query .partial true
	assert_matches "$stderr" 'baseline: this is partial: [0-9,]+ events were overwritten'
	report memory --baseline other -- ./heap leak
	assert_query '"\(.totals.change.allocations) \(.sites[0].change)"' 'null null'
	assert_contains "$(query '.notes[]')" 'cannot be compared'
	run -1 "$LTTCTF" report memory --baseline absent -- touch ran
	assert_contains "$output" 'so absent cannot be the baseline'
	run -2 "$LTTCTF" report memory --keep-binaries -- touch ran
	[[ ! -e ran ]]
	record --stacks -e @memory -- ./heap leak
	run -1 "$LTTCTF" export trace --baseline other --weight allocated -o out.folded
	assert_contains "$output" 'the baseline has nothing to weigh'
	"$LTTCTF" record -o sampled --sample-bytes 1k -e @memory -- ./heap peak
	report memory --baseline sampled -- ./heap peak
	assert_query '"\(.totals.change.temporary_allocations) \(.temporary | length > 0) \(.temporary[0].match)"' 'null true null'
	run -0 "$LTTCTF" export trace --baseline lossy -o out.folded
	assert_contains "$output" 'baseline: this is partial'
	run -2 "$LTTCTF" export trace --baseline lossy -o out.csv
}

@test "folded stacks have both weights, and flamegraph.pl colours the difference" {
	record_versions @memory
	"$LTTCTF" export trace --baseline before -o out.folded
	assert_equal "$(grep ';get ' out.folded | sort | xargs)" 'main;fixed;get 900 0 main;growing;get 1000 3000 main;steady;get 12000 12300'
	drawer=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
	[[ -f $drawer ]] || skip 'flamegraph.pl is not installed'
	assert_matches "$(perl "$drawer" out.folded)" 'get \(3,000 samples, [0-9.]+%; \+[0-9.]+%\)[^/]*/title><rect [^>]*rgb\(255,0,0\)'
}

@test "pprof shows the difference, and nothing for lines that only moved" {
	need_command go
	record_versions @memory
	"$LTTCTF" export trace --baseline before --filter "$PLANTED" -o out.pprof
	HOME=$PWD run -0 go tool pprof -top -unit=B -nodefraction=0 out.pprof
	assert_contains "$output" 'of 13900B total'
	assert_matches "$output" ' 2000B [^B]* growing'
	assert_matches "$output" ' -900B [^B]* fixed'
	HOME=$PWD run -0 go tool pprof -top -lines -unit=B -nodefraction=0 out.pprof
	assert_equal "$(grep -c ' steady ' <<<"$output")" 1
}
