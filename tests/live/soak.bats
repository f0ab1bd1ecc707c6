#!/usr/bin/env bats
# metrics over a long run.

load live

export BATS_TEST_TIMEOUT=3000
PROCESSES=${PROCESSES:-100000}

kilobytes() {
	awk -v name="$1:" '$1 == name { print $2 }' "/proc/$LIVE/status"
}

@test "metrics keeps flat memory, under 50 MB, and exact totals while processes come and go" {
	need_command curl
	serve app "$LTTCTF" run -- "$WORKER"
	start_live metrics metrics --listen 127.0.0.1:0 --stacks --on-full wait
	for ((round = 1; round <= 50; round++)); do
		tell app "children=$((PROCESSES / 50))" spans=20000 contend=2000
		eventually serves "lttctf_span_duration_seconds_count{name=\"work:quick\"} $((round * (PROCESSES / 50 + 20000)))"
		((round != 10)) || early=$(kilobytes RssAnon)
	done
	echo "# $early kB after a fifth, $(kilobytes RssAnon) kB at the end, at most $(kilobytes VmHWM) kB" >&3
	serves 'lttctf_lost_events_total 0'
	serves "lttctf_file_opens_total{path=\"/dev/null\"} $PROCESSES"
	(($(kilobytes VmHWM) * 1024 < 50000000))
	# Buffers vary by less, and a leak of 80 bytes for each process would be more.
	(($(kilobytes RssAnon) < early + 6000))
}
