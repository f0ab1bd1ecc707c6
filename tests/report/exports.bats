#!/usr/bin/env bats
# lttctf export, each format read back by another's tool.
# shellcheck disable=SC2030,SC2031,SC2154 # bats sets $output and $stderr.

load report

teardown() {
	[[ -z ${SERVER:-} ]] || { kill -KILL "$SERVER" && wait "$SERVER"; } || true
	rm -rf "$TEST_RUNDIR"
}

@test "perfetto has nested slices with their fields and stacks, also in a range that cuts some" {
	compile_server -finstrument-functions
	record --stacks -- ./server "$(printf 'x%.0s' {1..300})"
	decode_perfetto
	assert_equal "$(count '^TYPE_SLICE_BEGIN 2 app:request ')" 200
	assert_equal "$(count '^TYPE_SLICE_BEGIN 3 parse ')" 400
	assert_equal "$(count "app:request id=137 path=/list parts=\[137, 2\] stack=serve $(line server.c span) < main")" 1
	assert_equal "$(count '^TYPE_INSTANT 1 app:note text=x{300} ')" 1
	decode_perfetto --begin "$(time_of -e app:request --filter 'id == 10')" --end "$(time_of -e app:request --filter 'id == 20')"
	assert_equal "$(count '^TYPE_SLICE_BEGIN 2 app:request ')" 11
}

@test "perfetto has the heap as a counter, and marks losses" {
	compile heap heap.c
	record -e @memory -- ./heap peak
	decode_perfetto
	assert_equal "$(count '^TYPE_COUNTER 0 100000$')" 1
	record --flight --buffer-size 16k -e @memory -- ./heap churn 20000
	decode_perfetto
	assert_equal "$(count "lttctf:loss lost=0 overwritten=$(closing_count overwritten) ")" 1
}

@test "pprof shows each planted line with its bytes" {
	need_command go
	compile heap heap.c
	record --stacks -e @memory -- ./heap leak
	"$LTTCTF" export trace --weight leaked -o out.pprof
	gzip --test <out.pprof
	HOME=$PWD run -0 go tool pprof -top -lines -unit=B -nodefraction=0 out.pprof
	assert_contains "$output" 'of 350701B total'
	assert_matches "$output" " 50000B [^B]* 50000B [^B]* xmalloc [^ ]*/$(line heap.c xmalloc)"
	assert_matches "$output" " 0 [^B]* 612B [^B]* leak [^ ]*/$(line heap.c strdup)"
}

@test "folded stacks have each weight, and flamegraph.pl draws them" {
	compile heap heap.c
	record --stacks -e @memory -- ./heap peak
	assert_equal "$("$LTTCTF" export trace -f folded)" 'main;peak 176216'
	assert_equal "$("$LTTCTF" export trace -f folded --weight allocations)" 'main;peak 789'
	assert_equal "$("$LTTCTF" export trace -f folded --weight peak)" 'main;peak 100000'
	compile locks locks.c
	record --stacks -e @locks -- ./locks
	report locks trace
	assert_equal "$("$LTTCTF" export trace -f folded --weight waited | awk '{ sum += $NF } END { printf "%.0f", sum }')" \
		"$(query .totals.waited_ns)"
	compile_server -finstrument-functions
	record -- ./server
	report calls trace
	"$LTTCTF" export trace -o out.folded
	grep -q '^main;serve;app:request;parse;libc:usleep [0-9]*$' out.folded
	drawer=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
	[[ -f $drawer ]] || skip 'flamegraph.pl is not installed'
	assert_contains "$(perl "$drawer" out.folded | tr -d ,)" "all ($(query .totals.total_ns) samples"
}

@test "jsonl and csv hold the same rows, one for each event, and keep text as text" {
	need_command sqlite3
	compile_server
	record --stacks -- ./server '=1+"2",3' $'a,"b"\n\\c'
	"$LTTCTF" export trace -o out.jsonl
	"$LTTCTF" export trace -o out.csv
	read_trace
	assert_equal "$(jq -s 'map(select(.host and .pid and .process and .tid and .thread)) | length' out.jsonl)" "$(count '^\[')"
	assert_equal "$(jq -r '[.host, .pid, .process, .tid, .name, .duration_ns, .stack] | join("|")' out.jsonl)" \
		"$(sqlite3 :memory: '.import --csv out.csv t' 'select host, pid, process, tid, name, duration_ns, stack from t')"
	assert_equal "$(sqlite3 :memory: '.import --csv out.csv t' "select thread, fields ->> 'text' from t where name = 'app:note'")" \
		$'\'=1+"2",3|a,"b"\n\\c'
	assert_equal "$(jq -r 'select(.name == "app:request_end" and .fields.id == 137) | "\(.fields.path) \(.duration_ns >= 60e6)"' out.jsonl)" \
		'/list true'
}

@test "a loss is a row, and a warning" {
	compile heap heap.c
	record --flight --buffer-size 16k -e @memory -- ./heap churn 20000
	overwritten=$(closing_count overwritten)
	run -0 --separate-stderr "$LTTCTF" export trace -f jsonl
	assert_equal "$(jq 'select(.name == "lttctf:loss") | .fields.overwritten' <<<"$output")" "$overwritten"
	assert_contains "$stderr" 'this is partial'
}

refused() {
	run "-$1" "$LTTCTF" export trace "${@:3}"
	assert_contains "$output" "$2"
}

@test "an export that fails says why, and leaves the old file as it was" {
	record -e @files -- ls /
	mkdir out
	echo old >out/file
	refused 2 'needs --format' -o out/file
	refused 2 'choose html, perfetto' --format svg -o out/file
	refused 2 'choose time' --format folded --weight mass -o out/file
	refused 2 '--weight is for' --format csv --weight time -o out/file
	refused 1 'nothing to weigh by "leaked"' --format pprof --weight leaked -o out/file
	refused 1 'No space left' --format csv -o /dev/full
	refused 1 'No such file' --format csv -o absent/file
	(ulimit -f 1 && refused 1 'File too large' --format jsonl -o out/file)
	assert_equal "$(cat out/*)" old
}

start_clickhouse() {
	local port

	PATH=$PATH:/usr/sbin
	need_command clickhouse-server
	port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	mkdir database
	echo "<yandex><port>$port</port></yandex>" >clickhouse-client.xml
	cat >database/config.xml <<-END
		<yandex>
			<logger><console>1</console></logger>
			<listen_host>127.0.0.1</listen_host><tcp_port>$port</tcp_port><path>$PWD/database/</path>
			<mark_cache_size>5368709120</mark_cache_size><timezone>UTC</timezone>
			<profiles><default/></profiles><quotas><default/></quotas>
			<users><default><password/><profile>default</profile><quota>default</quota>
				<networks><ip>127.0.0.1</ip></networks></default></users>
		</yandex>
	END
	clickhouse-server --config-file=database/config.xml &>database/log 3>&- &
	SERVER=$!
	eventually clickhouse-client --query 'SELECT 1' &>/dev/null
}

@test "the manual's recipe loads chunks from several hosts into ClickHouse and queries across them" {
	start_clickhouse
	compile_server
	mkdir fleet
	for run in east:'./server; ./server' west:./server; do
		record -e 'app:*,@wait' --rotate-size 16K -- sh -c "${run#*:}"
		sed -i "s/hostname = .*/hostname = \"${run%:*}\";/" trace/chunk-*/*/metadata
		mv trace "fleet/${run%:*}"
	done
	# shellcheck disable=SC2016 # The backquotes are Markdown's.
	sed -n '/^## Fleets/,$p' "$SOURCE/doc/guides/exports.md" | sed -n '/^```sh/,/^```$/p' | grep -v '^```' >recipe
	PATH=$BUILD:$PATH run -0 bash -e -o pipefail recipe
	assert_equal "$(cut -f 1-3 <<<"$output")" $'east\t/item\t100\neast\t/list\t300\nwest\t/item\t50\nwest\t/list\t150'
}
