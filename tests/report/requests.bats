#!/usr/bin/env bats
# Requests that go from thread to thread, their stages, and counters.
# shellcheck disable=SC2016,SC2154 # Filters have a $, and bats sets $stderr.

load report

setup_file() {
	compile_with_runtime "$BATS_FILE_TMPDIR/requests" requests.c
}

setup() {
	enter_test_folder
	ln -s "$BATS_FILE_TMPDIR/requests" .
}

teardown() {
	timeout 20 "$LTTCTF" shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

# The lines that print gives for these options, without their times, threads and durations.
printed() {
	"$LTTCTF" print trace "$@" | sed -E 's/^[^ ]* [^ ]* //; s/ <[0-9.]+ [mun]?s>$//'
}

# times_of EXPRESSION: the time of each event whose JSON matches.
times_of() {
	"$LTTCTF" print --json trace | sed -nE "s/^\{\"time_ns\":([0-9]+).*$1.*/\1/p"
}

# The number of beginnings and of ends of app:request, and of beginnings of app:store.
halves() {
	read_lossy_trace
	echo "$(count request_begin) $(count request_end) $(count store_begin)"
}

# start_flight OPTION...: a running flight recorder with this trigger.
start_flight() {
	"$LTTCTF" create box -o trace --flight -e 'app:*' "$@"
	"$LTTCTF" start
}

@test "a request is one span from the thread that begins it to the one that ends it" {
	record -e 'app:*' -- ./requests handoff
	assert_equal "$(printed -e app:request)" 'app:request(key=2, size=20) (status=500)
app:request(key=1, size=10) (status=200)
app:request(key=0, size=0) (status=200)'
	report latency trace
	assert_query '.slowest | map(select(.name == "app:request"))[0] | "\(.duration_ns) \(.fields)"' \
		"$(($(times_of 'app:request_end.*key.:2') - $(times_of 'app:request_begin.*key.:2'))) {\"key\":2,\"size\":20,\"status\":500}"
	assert_query '.totals | [.spans, .half_spans] | join(" ")' '12 0'
	report calls trace
	assert_rows '.tree[] | "\(.depth) \(.name)"' '0 app:parse' '0 app:store' '1 app:write'
}

@test "a filter or a range takes both halves of a request" {
	local slowest='app:request(key=2, size=20) (status=500)' longest

	record -e 'app:*' -- ./requests handoff
	report latency trace -e app:request
	longest=$(query '.spans[0].max_ns')
	assert_equal "$(printed -e app:request --filter "\$duration >= $longest")" "$slowest"
	assert_equal "$(printed --filter 'size == 20 && status == 500')" "$slowest"
	assert_equal "$(printed -e app:request --begin "$(time_of -e app:parse --filter 'key == 2')")" "$slowest"
}

@test "a key that is used twice, never ended, or ended in another process is counted and told" {
	record -e 'app:*' -- ./requests mistakes
	assert_equal "$(printed -e 'app:*')" 'app:request(key=1, turn=1) <unfinished; its key was used again>
app:other(key=1)
app:request(key=1, turn=2)
app:request(key=7, ...)
app:request(key=3, size=30) <unfinished>
app:request(key=3, ...)'
	report latency trace
	assert_query '.totals | [.spans, .half_spans, .unended_requests, .reused_keys] | join(" ")' '2 4 1 1'
	assert_contains "$(query '.notes[]')" '1 key was used again while still open, as in app:request'
}

@test "random halves on four threads are paired as a model says, also under a filter" {
	local totals='.totals | [.spans, .reused_keys, .unended_requests, .half_spans - .reused_keys - .unended_requests] | join(" ")'
	local expected

	record -e 'app:*' -- ./requests random 5000
	expected=$output
	report latency trace
	assert_query "$totals" "$expected"
	record -e 'app:*' --filter 'size == 1' -- ./requests random 5000
	expected="${output% *} 0"
	report latency trace
	assert_query "$totals" "$expected"
}

@test "a filter or sampling while recording keeps each request whole, with its stages" {
	record -e 'app:*' --filter 'size >= 9000' -- ./requests many 1000
	assert_equal "$(halves)" '100 100 100'
	record -e app:request --sample 10 -- ./requests many 1000
	report latency trace
	assert_query '.totals | [.spans, .half_spans] | join(" ")' '100 0'
	record -e app:request_begin -- ./requests many 5
	assert_equal "$(halves)" '5 5 0'
}

@test "too many open requests are counted, in the program and in a reader" {
	local lost

	record -e app:request --filter 'size >= 0' --buffer-size 16M -- ./requests many 140000
	lost=$(closing_count lost)
	((lost >= 140000 - 65536 && lost < 80000))
	report summary trace
	assert_query '.events[] | select(.name == "app:request") | .count' "$((280000 - lost))"
	record -e app:request --buffer-size 16M -- ./requests many 140000
	report latency trace
	assert_query '.totals | [.spans, .unended_requests] | join(" ")' "131072 $((140000 - 131072))"
}

@test "a request that stays open takes one snapshot, and keeps its duration across chunks" {
	local feed

	start_flight --snapshot-on app:request --open-for 20ms
	"$LTTCTF" create chunks -o chunks -e 'app:*' --rotate-every 1h
	"$LTTCTF" start
	mkfifo feed
	./requests stuck <feed >said 3>&- &
	exec {feed}>feed
	eventually compgen -G 'trace/snapshot-*-trigger'
	"$LTTCTF" rotate
	echo >&"$feed"
	wait $!
	"$LTTCTF" destroy chunks
	"$LTTCTF" stop box
	assert_equal "$(printed -e 'app:*')" 'app:request(key=5, size=50) <unfinished>'
	report latency chunks
	assert_query '.spans[] | [.count, .max_ns >= 20e6] | join(" ")' '1 true'
	report latency chunks/chunk-000002*
	assert_query .totals.half_spans 1
}

@test "a slow request takes a snapshot when another thread ends it, and a quick one takes none" {
	start_flight --snapshot-on app:request --longer-than 1h
	./requests handoff
	"$LTTCTF" stop
	run ! compgen -G 'trace/snapshot-*'
	"$LTTCTF" enable --snapshot-on app:request --filter 'size == 20' --longer-than 80ms
	"$LTTCTF" start
	./requests handoff
	eventually compgen -G 'trace/snapshot-*-trigger'
	"$LTTCTF" stop
	assert_contains "$(printed --filter 'key == 2')" 'app:request(key=2, size=20) (status=500)'
}

@test "requests, stages and counters can be declared at run time" {
	record -e 'app:*' -- ./requests declared
	assert_equal "$(printed -e 'app:*')" $'app:job(id=9, text="x")\napp:work(id=9)\napp:level(id=9)'
	report counters trace
	assert_query '.counters[] | "\(.name) \(.max)"' 'app:level 9'
}

@test "a counter has its minimum, its maximum, and its mean over time" {
	local times

	record -e 'app:*' -- ./requests counters
	mapfile -t times < <(times_of app:depth)
	report counters trace --end "${times[2]}"
	assert_query '.counters[] | select(.name == "app:depth") | [.updates, .min, .max, .last] | join(" ")' '3 -4 10 2'
	assert_query ".counters[0] | .mean * .held_ns - ($((10 * (times[1] - times[0]) - 4 * (times[2] - times[1])))) | fabs < 1000" true
	report counters trace --begin "$((times[1] + 5000))" --end "$((times[2] - 5000))"
	assert_query '.counters[] | [.updates, .min, .mean, .max] | join(" ")' '0 -4 -4 -4'
	run -3 "$LTTCTF" report counters trace --fail-if 'max > 9 && min < -3'
	run -0 "$LTTCTF" report counters trace --fail-if 'max > 10'
	report counters -- ./requests counters
	assert_rows '.counters[] | "\(.name) \(.min) \(.max)"' 'app:depth -4 10' 'app:load_end 0.25 0.25'
	assert_contains "$(query '.notes[]')" '1 value that was infinite or not a number'
}

@test "the largest levels do not overflow the mean" {
	record -e 'app:*' -- ./requests huge
	report counters trace
	assert_query '.counters[0].mean | . > 0.99e308 and . < 1.51e308' true
}

@test "why divides a request into its queues and its stages, and says what each thread did" {
	record -e 'app:*,libc:usleep' --stacks -- ./requests handoff
	report why trace -e app:request --filter 'key == 2'
	assert_query '.slowest[0] | .duration_ns == ([.causes[].time_ns] | add)' true
	assert_rows '.slowest[0].causes[] | "\(.kind) \(.name)"' \
		'queue app:parse' 'stage app:parse' 'queue app:store' 'stage app:store'
	assert_query '.slowest[0].causes[] | select(.kind == "queue" and .name == "app:store") | .time_ns' \
		"$(($(times_of 'app:store_begin.*key.:2') - $(times_of app:parse_end | tail -n 1)))"
	assert_rows '.slowest[0].causes[] | select(.kind == "stage") | .causes[] | select(.kind == "sleep") | "\(at) \(.time_ns >= 20e6)"' \
		"$(line requests.c parse) true" "$(line requests.c store) true"
	run -0 "$LTTCTF" report why trace -e app:request
	assert_matches "$output" 'app:request\(key=2, size=20, status=500\) took .*, from requests.* to requests.* in a queue before app:store'
}

@test "why does not say that the trace lacks stages which come after the range" {
	record -e 'app:*' -- ./requests handoff
	report why trace -e app:request --end "$(times_of app:request_begin | tail -n 1)"
	assert_contains "$(query '.notes[]')" 'no stages before --end'
}

@test "of stages that overlap, the latest has the time, and too many are added up" {
	record -e 'app:*' -- ./requests overlap 3
	report why trace -e app:request
	assert_rows '.slowest[0].causes[] | "\(.kind) \(.name)"' 'stage app:accept' 'stage app:step' 'stage app:store'
	assert_query '.slowest[0].causes[] | select(.name == "app:store") | .time_ns' \
		"$(($(times_of app:request_end) - $(times_of app:store_begin)))"
	record -e 'app:*' -- ./requests overlap 5000
	report why trace -e app:request
	assert_query '.slowest[0] | [.duration_ns == ([.causes[].time_ns] | add), any(.causes[]; .name == "further stages")] | all' true
}

@test "why blames no thread for a request that has no stages, and one that never ends outlives its thread" {
	record -e 'app:*,libc:thread_start,libc:*join*' -- ./requests mistakes
	report why trace --filter 'size == 30'
	assert_query '.slowest[0] | [.finished, .duration_ns >= 20e6, .causes[].name] | join(" ")' 'false true no stage'
	assert_contains "$(query '.notes[]')" TRACEPOINT_STAGE
}

@test "Perfetto has tracks for requests and counters, and a flow through each request's stages" {
	record -e 'app:*' -- ./requests handoff
	decode_perfetto
	assert_equal "$(grep 'flow=1$' events | sort)" 'TYPE_SLICE_BEGIN 0 app:parse key=2 flow=1
TYPE_SLICE_BEGIN 0 app:request key=2 size=20 flow=1
TYPE_SLICE_BEGIN 0 app:store key=2 flow=1'
	assert_equal "$(grep -c '^    name: "app:request"' decoded)" 3
	record -e 'app:*' -- ./requests counters
	decode_perfetto
	assert_equal "$(awk '/COUNTER/ { print $3 }' events | xargs)" '10 -4 2 0.25 nan'
}

@test "a request whose end was overwritten is not taken for one that is stuck" {
	record --flight --buffer-size 64k -e 'app:*' -- ./requests many 1500
	report latency trace -e app:request
	assert_query '.totals | [.spans > 0, .unended_requests > 0, .reused_keys] | join(" ")' 'true true 0'
	assert_contains "$(query '.notes[]')" 'open while events were lost'
	report why trace -e app:request
	assert_query '.slowest | [length > 0, all(.finished)] | all' true
}
