# shellcheck shell=bash disable=SC2034,SC2154 # run shares the variables
# Tracing a process that is already running.

readonly ATTACH_PAIRS=400000 ATTACH_PAIRS_UNTRACED=10000000 ATTACH_REQUESTS=200000

# begin_tracer TEXT COMMAND...: runs it in the background until it has said the text. Sets $tracer.
begin_tracer() {
	trace=$scratch/attach-trace
	rm -rf "$trace" "$scratch/tracer-log"
	"${@:2}" 2>"$scratch/tracer-log" &
	tracer=$!
	until grep -qs "$1" "$scratch/tracer-log"; do
		kill -0 "$tracer" || fail "it did not attach: $(<"$scratch/tracer-log")"
		sleep 0.01
	done
}

# begin_attached PID PATTERN
begin_attached() {
	begin_tracer 'lttctf: recording' "$BUILD/lttctf" record -o "$scratch/attach-trace" -p "$1" -e "$2"
}

end_attached() {
	kill -TERM "$tracer" 2>/dev/null || true
	wait "$tracer"
	[[ $(<"$scratch/tracer-log") == *' 0 lost'* ]] || fail "events were lost: $(<"$scratch/tracer-log")"
}

# gated WHEN PROGRAM...: a launcher that lets the program run while it is attached, or afterwards.
gated() {
	local program gate
	rm -f "$scratch/gate"
	mkfifo "$scratch/gate"
	"${@:2}" <"$scratch/gate" &
	program=$!
	exec {gate}>"$scratch/gate"
	until [[ /proc/$program/exe -ef $2 ]]; do sleep 0.01; done
	begin_attached "$program" @memory {gate}>&-
	[[ $1 == while ]] || end_attached
	exec {gate}>&-
	wait "$program"
	[[ $1 == after ]] || end_attached
}

pairs_recorded() {
	lttctf_timed -e @memory -- gated-malloc $ATTACH_PAIRS
	expect_pairs "$turns" libc
}

pairs_attached() {
	timed gated while -- gated-malloc $ATTACH_PAIRS
	expect_pairs "$turns" libc
}

# Its timer makes calls 500 times a second, so that it has an event to give at once. Sets $server.
start_running_redis() {
	rm -f "$scratch/attach-socket"
	redis-server --port 0 --unixsocket "$scratch/attach-socket" --save '' --hz 500 >"$scratch/redis-log" 2>&1 &
	server=$!
	until redis-cli -s "$scratch/attach-socket" ping &>/dev/null; do
		kill -0 $server || fail "redis did not start: $(<"$scratch/redis-log")"
		sleep 0.02
	done
}

stop_running_redis() {
	redis-cli -s "$scratch/attach-socket" shutdown nosave
	wait "$server"
}

# first_event PATTERN
first_event() {
	local began first
	start_running_redis
	trace=$scratch/attach-trace
	rm -rf "$trace"
	began=$EPOCHREALTIME
	quietly "$BUILD/lttctf" record -o "$trace" -p "$server" -e "$1" --duration 100ms
	first=$("$BUILD/lttctf" print --json "$trace" | sed -E '/"name":"lttctf:/d; s/^\{"time_ns":([0-9]+).*/\1/' | sed -n 1p)
	[[ -n $first ]] || fail "no event was recorded: $(<"$log")"
	result=$(awk "BEGIN { print $first / 1e6 - $began * 1000 }")
	stop_running_redis
}

# redis_watched TRACER: requests are not pipelined, so each makes a read and a write.
redis_watched() {
	start_running_redis
	case $1 in
	lttctf) begin_attached "$server" @files,@net ;;
	strace) begin_tracer attached strace -f -e trace=%file,%desc,%network -o "$scratch/strace-log" -p "$server" ;;
	esac
	quietly redis-benchmark -s "$scratch/attach-socket" -t set -n $ATTACH_REQUESTS --csv
	result=$(awk -F '"' '$2 == "SET" { print 1e9 / $4 }' "$log")
	stop_running_redis
	[[ $1 != strace ]] || wait "$tracer"
	[[ $1 == lttctf ]] || return 0
	end_attached
	(($(count_checked libc:read_end) >= ATTACH_REQUESTS)) || fail "the trace lacks some requests"
}

row first-call "From \`record -p\` to the first libc call of redis" unit=ms tool=redis-server -- first_event @files,@net,@wait
row first-switch "From \`record -p\` to the first \`@sched\` event of redis" unit=ms tool=redis-server -- first_event @sched

row gated-pair "\`malloc\` and \`free\`, never attached" -- timed -- gated-malloc $ATTACH_PAIRS_UNTRACED
row gated-recorded "\`malloc\` and \`free\` under \`record\`" floor=gated-pair -- pairs_recorded
row gated-attached "\`malloc\` and \`free\` under \`record -p\`" floor=gated-recorded -- pairs_attached
row gated-detached "\`malloc\` and \`free\` after \`record -p\` has ended" floor=gated-pair -- \
	timed gated after -- gated-malloc $ATTACH_PAIRS_UNTRACED

row running-redis 'A redis request from 50 clients, untraced' tool=redis-server -- redis_watched none
row attached-redis "A redis request under \`record -p\` with \`@files,@net\`" floor=running-redis \
	peer=strace-redis tool=redis-server -- redis_watched lttctf
if [[ -z $(redis-server_missing) ]]; then
	row strace-redis "A redis request under \`strace -f -p\`" floor=running-redis tool=strace -- \
		redis_watched strace
fi
