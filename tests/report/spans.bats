#!/usr/bin/env bats
# Spans of real programs keep their own durations, however they overlap, move or are left.
# shellcheck disable=SC2016,SC2154 # jq and filters have their own variables, and bats sets $output.

load report

# compile_traced OUTPUT SOURCE [FLAG]...
compile_traced() {
	compile "$@" -I"$SOURCE/include" -L"$BUILD/.libs" -llttctf -Wl,-rpath,"$BUILD/.libs"
}

# traced_program [FLAG]... <SOURCE: builds ./program.
traced_program() {
	{ printf '#include <%s.h>\n' lttctf/tracepoint unistd && cat; } >program.c
	INPUTS=. compile_traced program program.c "$@"
}

# "ID NANOSECONDS" for each span of overlaps.c, by the events that announce the ends.
true_spans() {
	"$LTTCTF" print --json trace -e 'app:*' | python3 -c '
import json, sys
begun = {}
for event in map(json.loads, sys.stdin):
    if event["name"] == "app:request_begin":
        begun[event["fields"]["id"]] = event["time_ns"]
    elif event["name"] == "app:ending":
        ending = event["fields"]["id"]
    else:
        print(ending, event["time_ns"] - begun[ending])' | sort -n
}

reported_spans() {
	report latency --by id "$@"
	query '.spans[] | select(.name == "app:request") | "\(.by) \(.total_ns)"' | sort -n
}

# "TRACK DEPTH ID NANOSECONDS" for each slice, as Perfetto pairs them: by time, on each track.
perfetto_slices() {
	"$LTTCTF" export "$@" --format perfetto |
		protoc --proto_path="$SOURCE/tests/report" --decode=Trace perfetto.proto | python3 -c '
import collections, re, sys
def field(name, packet):
    found = re.search(r"\b" + name + r": (\w+)", packet)
    return found and found[1]
tracks = collections.defaultdict(list)
packets = [each for each in sys.stdin.read().split("packet {") if "TYPE_SLICE" in each]
for packet in sorted(packets, key=lambda each: int(field("timestamp", each))):
    track, time = field("track_uuid", packet), int(field("timestamp", packet))
    if "SLICE_BEGIN" in packet:
        tracks[track].append((field("int_value", packet), time))
    else:
        number, begin = tracks[track].pop()
        print(track, len(tracks[track]), number, time - begin)'
}

@test "spans that overlap and change threads at random keep their durations, in every command" {
	local seed
	compile_traced overlaps overlaps.c
	for seed in 1 2 3 4; do
		record -e 'app:*,@locks' -- ./overlaps "$seed" $((seed % 2 ? 1 : 3))
		read_trace
		true_spans >expected
		(($(wc -l <expected) >= 300))
		reported_spans trace | diff expected -
		assert_query .totals.half_spans 0
		"$LTTCTF" export trace -f jsonl |
			jq -r 'select(.name == "app:request_end") | "\(.fields.id) \(.duration_ns)"' |
			sort -n | diff expected -
		report calls trace
		assert_equal "$(query '[.tree[] | select(.name == "app:request") | .total_ns] | add')" "$(awk '{ sum += $2 } END { printf "%.0f", sum }' expected)"
		assert_contains "$(query '.notes[]')" 'overlapped others'
		"$LTTCTF" print trace -e app:request >printed
		assert_equal "$(grep -cE ' app:request\(id=[0-9]+\) <[0-9.]+ .?s>$' printed)" "$(wc -l <expected)"

		awk '$1 > 200 && $2 > 5000' expected >chosen
		[[ -s chosen ]]
		reported_spans trace --filter 'id > 200 && $duration > 5us' | diff chosen -
		"$LTTCTF" convert trace --merge --filter 'id > 200 && $duration > 5us' -o "copy$seed"
		reported_spans "copy$seed" | diff chosen -
	done
}

@test "perfetto gives a span that does not nest a track of its own" {
	need_command protoc
	compile_traced overlaps overlaps.c
	record -e 'app:*' -- ./overlaps 5 2
	perfetto_slices trace | cut -d ' ' -f 3- | sort -n | diff <(true_spans) -
}

@test "perfetto has every call of a deep recursion, and no track deeper than it can read" {
	need_command protoc
	traced_program -finstrument-functions <<<'void down(int n) { if (n) down(n - 1); } int main(void) { down(699); }'
	record -e @functions -- ./program
	perfetto_slices trace >slices
	assert_equal "$(wc -l <slices)" 701
	(($(cut -d ' ' -f 2 slices | sort -n | tail -n 1) < 512))
}

@test "the functions and spans of two fibres keep their own durations" {
	local level way name
	for level in -O0 -O2; do
		compile_traced fibres fibres.c "$level" -U_FORTIFY_SOURCE -finstrument-functions
		for way in '' switch local; do
			record -e '@functions,app:*' -- ./fibres ${way:+"$way"}
			report latency trace
			assert_query .totals.half_spans 0
			for name in serve app:request; do
				assert_query "[.slowest[] | select(.name == \"$name\")] |
					sort_by(.begin_ns) | map(.duration_ns >= 2e8) | @csv" false,true
			done
		done
	done
}

@test "an exit whose entry is missing is not paired with another fibre's entry" {
	compile_traced fibres fibres.c -finstrument-functions
	"$LTTCTF" create late -o trace -e @functions
	LATE_START="'$LTTCTF' start" "$LTTCTF" run -- ./fibres
	"$LTTCTF" shutdown
	report latency trace
	assert_query '.spans[] | select(.name == "serve") | "\(.count) \(.total_ns >= 2e8)"' '1 true'
	report calls trace
	assert_contains "$(query '.notes[]')" 'no beginning in the trace'
}

# assert_ends_where_left WAY...
assert_ends_where_left() {
	local level way
	for level in -O0 '-O2 -D_FORTIFY_SOURCE=2'; do
		# shellcheck disable=SC2086 # They are separate flags.
		compile unwinding unwinding.cpp $level -finstrument-functions
		for way; do
			report calls -- ./unwinding "$way"
			assert_query '[.tree[] | select(.name | IN("descend", "later")) | "\(.depth) \(.name) \(.total_ns >= 2e8)"] | @csv' \
				'"1 later true","1 descend false","2 descend false","3 descend false"'
			# Only raise() has no end.
			assert_query '[.totals.unfinished, .totals.overlapping] | @csv' "$(grep -c signal <<<"$way"),0"
		done
	done
}

@test "a function that is left by a jump or a throw ends there" {
	assert_ends_where_left return jump signal throw
}

@test "the same holds for clang, which emits no exit while it unwinds" {
	need_command clang++
	COMPILER=clang++ assert_ends_where_left jump throw
}

@test "a program that is not instrumented gives no event for its jumps" {
	compile unwinding unwinding.cpp
	record -- ./unwinding jump
	read_trace
	assert_equal "$(count libc:usleep_end) $(count func:)" '1 0'
}

@test "a plain tracepoint is no half of a span, whatever its name ends in" {
	traced_program <<<'int main(void) { int c = 2; TRACEPOINT(app, front_begin, c); TRACEPOINT(app, front_end, c); }'
	record -e 'app:*' -- ./program
	read_trace
	"$LTTCTF" convert trace --merge -o copy
	assert_equal "$("$LTTCTF" print copy -e 'app:*' | cut -d ' ' -f 3)" $'app:front_begin(c=2)\napp:front_end(c=2)'
	report latency trace
	assert_query '[.totals.spans, .totals.half_spans] | @csv' 0,0
}

@test "a span keeps its duration when events inside it were lost" {
	traced_program <<<'int main(void) { static unsigned char big[40000]; TRACEPOINT_SPAN(app, request);
		TRACEPOINT(app, large, LTTCTF_ARRAY(bytes, big, 40000)); usleep(50000); }'
	record -e 'app:*' --buffer-size 16k -- ./program
	assert_equal "$(closing_count lost)" 1
	report latency trace
	assert_query '.spans[] | "\(.name) \(.total_ns >= 5e7)"' 'app:request true'
}

@test "choosing events changes no total or self time" {
	local choice whole
	compile_server -finstrument-functions
	record -- ./server
	report calls trace
	whole=$(query '.functions[] | select(.name == "app:request") | [.calls, .total_ns, .self_ns] | @csv')
	for choice in '--event=app:*' '--filter=id >= 0' '--filter=$duration > 0'; do
		report calls trace "$choice"
		assert_query '.functions[] | select(.name == "app:request") | [.calls, .total_ns, .self_ns] | @csv' "$whole"
		assert_query '[.tree[] | select(.calls == 0)] | length' 0
	done
	assert_equal "200,$("$LTTCTF" export trace -f folded -e app:request | cut -d ' ' -f 2)" "${whole%,*}"
}

@test "a range inside a span has its own bounds, and the span with its true times" {
	local whole range=(--begin +100ms --end +200ms)
	traced_program <<<'int main(void) { { TRACEPOINT_SPAN(app, before); }
		{ TRACEPOINT_SPAN(app, stall); usleep(300000); usleep(20000); } TRACEPOINT_SPAN(app, after); }'
	record -e 'app:*,@wait' -- ./program
	report calls trace
	whole=$(query '.functions[] | select(.name == "app:stall") | "\(.total_ns) \(.self_ns)"')
	report calls trace "${range[@]}"
	assert_query '[.tree[] | "\(.name) \(.calls)"] | @csv' '"app:stall 1","libc:usleep 1"'
	assert_query '.tree[0] | "\(.total_ns) \(.self_ns)"' "$whole"
	report summary trace "${range[@]}"
	assert_query .totals.duration_ns 100000000
	"$LTTCTF" export trace "${range[@]}" -o page.html
	assert_matches "$(<page.html)" '"offset":100000000,"duration":100000000,'
	assert_matches "$(<page.html)" "\[0,[01],1,-[0-9]+,${whole% *},"
	need_command protoc
	assert_equal "$(perfetto_slices trace "${range[@]}" -e app:stall | cut -d ' ' -f 4)" "${whole% *}"
}

@test "a span that never ends is in each range until its process ends" {
	local whole
	traced_program <<<'int main(void) { if (!fork()) { TRACEPOINT_SPAN(app, early); _exit(0); }
		TRACEPOINT_SPAN(app, stuck); usleep(400000); _exit(0); }'
	record -e 'app:*' -- ./program
	report calls trace -e app:stuck
	whole=$(query .totals.total_ns)
	((whole >= 400000000))
	report calls trace --begin +300ms --end +350ms
	assert_rows '.tree[] | "\(.name) \(.total_ns)"' "app:stuck $whole"
	report summary trace --begin +300ms --end +350ms
	assert_query .totals.duration_ns 50000000
	assert_equal "$("$LTTCTF" print trace --filter '$duration > 300ms' | cut -d ' ' -f 3-)" 'app:stuck() <unfinished>'
}
