#!/usr/bin/env bats
# Every report on programs that people run.

load report

# Each is whole and has valid JSON. Leaves KIND.json.
report_all() {
	for kind in summary leaks memory growth files net locks latency calls; do
		run -0 "$LTTCTF" report "$kind" trace
		assert_lacks "$output" Warning
		report "$kind" trace --top 0
		assert_query .report "$kind"
		cp report.json "$kind.json"
	done
}

@test "sqlite3: the database is written to, and next to nothing leaks" {
	need_command sqlite3
	record --stacks -- sqlite3 db 'create table t as select value from generate_series(1, 5000)'
	report_all
	assert_equal "$(jq '.files[] | select(.path | endswith("/db")) | .written_bytes' files.json)" "$(stat -c %s db)"
	assert_equal "$(jq '.totals.acquisitions > 100 and .totals.waits == 0' locks.json)" true
	assert_equal "$(jq '.totals.bytes < 1000' leaks.json)" true
}

@test "redis: the clients' bytes are the server's" {
	need_command redis-server
	record --stacks -- sh -c 'redis-server --port 0 --unixsocket socket --save "" >log &
		until test -S socket; do sleep 0.05; done
		redis-benchmark -s socket -n 300 -c 3 -t set -q >benchmark
		redis-cli -s socket shutdown; wait'
	report_all
	assert_equal "$(jq '[.peers[] | select(.protocol == "unix" and .peer)] |
		[(map(select(.local).received_bytes) | add), (map(select(.local | not).sent_bytes) | add)] |
		.[0] == .[1] and .[0] > 10000' net.json)" true
}

@test "gcc: the tree has each tool, and the source is read once" {
	record --stacks -- gcc -o heap "$INPUTS/heap.c"
	report_all
	assert_equal "$(jq -r '[.processes[] | "\(.depth) \(.process.name | sub(".*-(?<n>gcc|as|ld).*"; "\(.n)"))"] | join(",")' summary.json)" \
		'0 gcc,1 cc1,1 as,1 collect2,2 ld'
	assert_equal "$(jq '.files[] | select(.path | endswith("/heap.c")) | .read_bytes' files.json)" "$(stat -c %s "$INPUTS/heap.c")"
}
