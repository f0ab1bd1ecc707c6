#!/usr/bin/env bats
# lttctf metrics, with curl, promtool and Prometheus.
# shellcheck disable=SC2030,SC2031,SC2154 # Each test has its own variables, and bats sets $stderr.

load live

start_metrics() {
	need_command curl
	serve app "$LTTCTF" run -- "$WORKER"
	start_live metrics metrics --listen 127.0.0.1:0 --on-full wait "$@"
}

@test "the page has counters, gauges and histograms, which promtool accepts with any file name" {
	need_command promtool
	start_metrics --stacks
	long=$(printf 'é%.0s' {1..120})
	tell app spans=9 slow=30 sends=2 contend=5 keep=3 'file=a"b\c' file=$'\e[1m\xff' "file=$long" level=-1.5
	eventually serves 'lttctf_level{name="work:depth",program="worker"} -1.5'
	promtool check metrics <page
	grep -xF 'lttctf_span_duration_seconds_count{name="work:quick"} 9' page
	grep -xF 'lttctf_span_duration_seconds_bucket{name="work:slow",le="0.025"} 0' page
	grep -xF 'lttctf_span_duration_seconds_bucket{name="work:slow",le="+Inf"} 1' page
	grep -xF 'lttctf_lock_acquisitions_total{lock="ledger_lock",program="worker"} 10' page
	grep -xF 'lttctf_heap_bytes{site="keep_block < take_step < main"} 3000' page
	grep -xE 'lttctf_peer_sent_bytes_total\{peer="udp 127.0.0.1:[0-9]+"\} 8' page
	grep -xF "lttctf_file_written_bytes_total{path=\"$PWD/a\\\"b\\\\c\"} 7" page
	grep -xF "lttctf_file_written_bytes_total{path=\"$PWD/\\\\x1b[1m\\\\xff\"} 7" page
	label=$(sed -nE 's/^lttctf_file_opens_total\{path="(.*é)"\} 1$/\1/p' page)
	assert_contains "$label" 'é...é'
	((${#label} <= 200))
}

@test "a real Prometheus scrapes it, and finds a quantile in its histogram" {
	need_command prometheus
	start_metrics -e 'work:*'
	tell app spans=25 slow=30
	port=$(free_port)
	target=${URL#http://}
	cat >prometheus.yml <<-EOF
		global: { scrape_interval: 1s }
		scrape_configs: [{ job_name: lttctf, static_configs: [{ targets: ["${target%/*}"] }] }]
	EOF
	prometheus --config.file=prometheus.yml --storage.tsdb.path=data \
		"--web.listen-address=127.0.0.1:$port" >prometheus.log 2>&1 3>&- &
	STARTED+=($!)
	answers() {
		[[ $(curl -s --noproxy '*' "http://127.0.0.1:$port/api/v1/query" --data-urlencode "query=$1" |
			jq -r '.data.result[0].value[1]') == "$2" ]]
	}
	has_scraped() { answers 'lttctf_span_duration_seconds_count{name="work:quick"}' 25; }
	eventually has_scraped || eventually has_scraped
	eventually answers 'histogram_quantile(0.5, lttctf_span_duration_seconds_bucket{name="work:slow"}) > bool 0.025' 1
}

@test "label values are bounded, and a counter keeps what ended processes did" {
	start_metrics -e '@files,work:*' --max-rows 4
	tell app files=40 children=150
	eventually serves 'lttctf_span_duration_seconds_count{name="work:quick"} 150'
	assert_equal "$(grep -c '^lttctf_file_opens_total' page)" 5
	eventually serves 'lttctf_span_duration_seconds_count{name="work:request"} 150'
	assert_equal "$(awk '/^lttctf_file_opens_total/ { sum += $2 } END { print sum }' page)" 190
}

@test "a scraper that has stalled holds up neither the events nor other scrapers" {
	start_metrics -e '@files,work:*'
	tell app files=400
	eventually serves "lttctf_file_opens_total{path=\"$PWD/file-399\"} 1"
	python3 "$BATS_TEST_DIRNAME/stalled-scraper.py" "$URL" >stalled 3>&- &
	STARTED+=($!)
	eventually test -s stalled
	tell app spans=50000
	eventually serves 'lttctf_span_duration_seconds_count{name="work:quick"} 50000'
}

@test "it listens only where it is told, and the program does not inherit the socket" {
	need_command curl
	# shellcheck disable=SC2016 # The inner shell expands it.
	start_live metrics metrics --listen 127.0.0.1:0 -e libc:chdir -- \
		sh -c 'ls -l /proc/$$/fd >fds; cd .; until [ -e go ]; do sleep 0.05; done; exit 3'
	eventually serves 'lttctf_call_duration_seconds_count{name="libc:chdir"} 1'
	port=${URL##*:} port=${port%/*}
	for inode in $(readlink /proc/"$LIVE"/fd/* | sed -n 's/socket:\[\(.*\)]/\1/p'); do
		awk -v inode="$inode" '$10 == inode && $4 == "0A" { print $2 }' /proc/net/tcp* >>listening
		assert_lacks "$(<fds)" "[$inode]"
	done
	assert_equal "$(<listening)" "$(printf '0100007F:%04X' "$port")"
	assert_equal "$(curl -s --noproxy '*' -o /dev/null -w '%{http_code}' "$URL/more")" 404
	assert_equal "$(curl -s --noproxy '*' -o /dev/null -w '%{http_code}' -d x "$URL")" 405
	ctl_status 1 metrics --listen "127.0.0.1:$port" -- touch ran
	assert_contains "$stderr" 'Address already in use'
	[[ ! -e ran ]]
	touch go
	wait "$LIVE" || ended_with=$?
	assert_equal "${ended_with:-0}" 3
}

@test "metrics needs a whole address" {
	ctl_status 2 metrics
	assert_contains "$stderr" 'give --listen HOST:PORT'
	for address in 9464 :9464 127.0.0.1 127.0.0.1:65536 ::1:80; do
		ctl_status 1 metrics --listen "$address"
		assert_contains "$stderr" 'give HOST:PORT'
	done
}

@test "no other command loads ncurses or the HTTP library" {
	run -0 env LD_TRACE_LOADED_OBJECTS=1 "$LTTCTF"
	assert_contains "$output" libc.so
	assert_lacks "$output" curses
	assert_lacks "$output" microhttpd
}
