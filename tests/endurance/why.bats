#!/usr/bin/env bats
# report why on PostgreSQL, and on traces that are too long to keep in memory.
# shellcheck disable=SC2016,SC2154 # jq has variables too, and bats sets $output.

load ../probe/why

@test "PostgreSQL waits for fdatasync" {
	local as=()

	need_attach
	make_database
	install -m 755 "$SLOW_DISK" "$DATA"
	"${as[@]}" env LD_PRELOAD="$DATA/slow-disk.so" postgres -D "$DATA" -k "$DATA" -h '' \
		-c autovacuum=off -c wal_sync_method=fdatasync 2>postgres.log 3>&- &
	SERVER=$!
	sql() { psql -X -q -h "$DATA" -U test postgres "$@"; }
	eventually sql -c 'create table t (n int)'
	seq 20 | sed 's/.*/insert into t values (&);/' >load.sql
	why_during "$SERVER" sql -f load.sql
	assert_answer '.program | top | "\(.kind) \(.call) \(.name | contains("/pg_wal/"))"' \
		'file fdatasync true'
}

@test "a trace that is five times as long takes about as much memory" {
	local rounds

	need_command /usr/bin/time
	for rounds in 200000 1000000; do
		rm -rf trace
		record -e '*,@cpu,@sched,!@memory' -- "$SLOW" long-span "$rounds"
		/usr/bin/time -o "used-$rounds" -f %M "$LTTCTF" report why --json -o report.json trace
		assert_sums
		assert_answer '.slowest[0].causes | any(.name == "usleep")' true
	done
	(($(<used-1000000) < $(<used-200000) * 3 / 2))
}
