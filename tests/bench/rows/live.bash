# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq expands; run shares the variables
# top and metrics: how fast they take events in, how soon they show them, and their memory.

readonly LIVE_SPANS=10000000 LIVE_PROCESSES=100000 LIVE_INTERVAL_MS=200

# live_start COMMAND [OPTION]...: takes the events of any program, into $scratch/live. Sets $live.
live_start() {
	rm -f "$scratch/live.errors"
	LTTCTF_RUNDIR=$rundirs/sessions setpriv --pdeathsig TERM "$BUILD/lttctf" "$@" --all \
		>"$scratch/live" 2>"$scratch/live.errors" &
	live=$!
	until grep -qs "$([[ $1 == metrics ]] && echo serving || echo watching)" "$scratch/live.errors"; do
		kill -0 "$live" || fail "$(<"$scratch/live.errors")"
		sleep 0.01
	done
}

live_stop() {
	quietly session_control shutdown
	wait "$live" || fail "$(<"$scratch/live.errors")"
}

live_scraped() {
	curl -sf --noproxy '*' "$(grep -o 'http://.*' "$scratch/live.errors")" |
		awk -v name="$1" 'index($1, name) == 1 { sum += $NF } END { printf "%d\n", sum }'
}

# live_await COMMAND COUNT [JQ-FILTER]: until it has counted so many spans, or what the filter gives.
live_await() {
	local try seen
	for ((try = 0; try < 200; try++)); do
		if [[ $1 == metrics ]]; then
			seen=$(live_scraped lttctf_span_duration_seconds_count)
		else
			seen=$(tail -n 1 "$scratch/live" | jq "${3:-[.spans[].count] | add}")
		fi
		[[ $seen != "$2" ]] || break
		sleep 0.1
	done
	expect 'what was counted' "$seen" "$2"
}

# live_intake COMMAND [OPTION]...
live_intake() {
	live_start "$@" -e 'bench:*' --on-full wait
	timed session_control run -- span $LIVE_SPANS
	live_await "$1" "$turns"
	result=$(awk -v events=$((2 * turns)) '{ print events / $1 * 1000 }' "/proc/$live/schedstat")
	live_stop
}

live_paced_losses() {
	live_start top --json -e 'bench:*'
	quietly session_control run -- "$programs/paced" 4000 5000 1000
	(($(sed -n 's/^late_ms //p' "$log") < 100)) || say "the program fell behind its pace: $(<"$log")"
	live_await top 40000000 '.events + .lost'
	live_stop
	result=$(tail -n 1 "$scratch/live" | jq .lost)
}

# A session of its own gives the time of each event.
live_delay() {
	session_open 'bench:span_end,bench:span_begin'
	live_start top --json --interval ${LIVE_INTERVAL_MS}ms -e 'bench:*'
	quietly session_control run -- "$programs/paced" 300 1 7000
	live_await top 300
	live_stop
	result=$("$BUILD/lttctf" print --json "$trace" | jq -s --slurpfile shown "$scratch/live" '
		[map(select(.name == "bench:span_end").time_ns) | to_entries[] | . as $event |
			first($shown[] | select(.spans[0].count > $event.key)).time_ns - $event.value] | max / 1e6')
}

live_megabytes() {
	awk -v name="$1:" '$1 == name { print $2 * 1024 / 1e6 }' "/proc/$live/status"
}

live_memory() {
	local fifth early
	live_start metrics --listen 127.0.0.1:0 -e 'work:quick,@files,@memory,@locks' --stacks --on-full wait
	for fifth in 1 2 3 4 5; do
		quietly session_control run -- "$BUILD/tests/live/worker" children=$((LIVE_PROCESSES / 5))
		live_await metrics $((fifth * (LIVE_PROCESSES / 5)))
		: "${early:=$(live_megabytes VmRSS)}"
	done
	live_growth=$(awk "BEGIN { print $(live_megabytes VmRSS) / $early }")
	result=$(live_megabytes VmHWM)
	live_stop
}

live_growth_of_row_above() {
	result=$live_growth
}

row top-intake "Events of spans that \`top\` takes in, in a second of one core" unit=million -- \
	live_intake top --json
row metrics-intake "The same for \`metrics\`" unit=million -- live_intake metrics --listen 127.0.0.1:0
row top-lost "What \`top\` loses of 40 million events, at 10 million a second" unit=events -- \
	live_paced_losses
row top-delay "Longest delay of \`top --interval ${LIVE_INTERVAL_MS}ms\`" unit=ms -- live_delay
row metrics-memory "Peak memory of \`metrics\`, with 100,000 short processes" unit=MB -- live_memory
row metrics-growth 'Its memory after all of them, against that after the first fifth' unit=times -- \
	live_growth_of_row_above
