#!/usr/bin/env bats
# Every command pairs the halves of spans alike: across chunks, and at any depth.
# shellcheck disable=SC2154 # bats sets $output.

load reader

# two_chunks FIRST-IMAGE SECOND-IMAGE: two spans begin in one chunk and end in the next.
two_chunks() {
	scripted trace/1 vpid=7 procname=app "image_id=$1" <<-EOF
		packet s 7
		100 a:outer_begin c=2
		200 a:inner_begin c=3
	EOF
	scripted trace/2 vpid=7 procname=app "image_id=$2" <<-EOF
		packet s 7
		450 a:inner_end
		900 a:outer_end
	EOF
}

# names PRINT-ARG...
names() {
	"$LTTCTF" print --json "$@" | jq -r .name | paste -sd ' '
}

# printed_spans PRINT-ARG...: "ID NANOSECONDS" for each whole span, which must be under 1 us.
printed_spans() {
	"$LTTCTF" print "$@" | sed -nE 's/.*\(id=([0-9]+),.* <([0-9]+) ns>$/\1 \2/p' | sort -n
}

reported_spans() {
	"$LTTCTF" report latency --by id --top 0 --json "$@" |
		jq -r '.spans[] | "\(.by) \(.total_ns)"' | sort -n
}

# random_chunks SEED: two images with one pid, in three chunks, with stray halves and losses.
random_chunks() {
	local image chunk
	for image in 1 2; do
		for chunk in 0 1 2; do
			awk -v seed="$1$image$chunk" -v start=$((chunk * 300)) -v image="$image" 'BEGIN {
				srand(seed)
				for (tid = 7; tid < 10; tid++) {
					print "packet s" tid, tid
					lost = 0
					for (time = start; time < start + 300; time += 1 + int(rand() * 9)) {
						if (time > start && rand() < 0.01)
							print "packet s" tid, tid, "discarded=" ++lost
						name = "a:s" int(rand() * 3)
						if (rand() < 0.5)
							print time, name "_begin", "id=" image tid time, "c=" time % 2
						else
							print time, name "_end"
					}
				} }' | scripted "trace/$chunk-$image" vpid=7 "image_id=image$image"
		done
	done
}

@test "a span that crosses a chunk's edge is one line, with its duration" {
	two_chunks same same
	lttctf print trace
	assert_equal "$output" '00:00:00.000000100 app[7] a:outer(c=2) <800 ns>
00:00:00.000000200 app[7] a:inner(c=3) <250 ns>'
	lttctf print trace --filter 'c == 2'
	assert_equal "$output" '00:00:00.000000100 app[7] a:outer(c=2) <800 ns>'
}

@test "a filter keeps the end of a span that began in an earlier chunk" {
	two_chunks same same
	assert_equal "$(names trace --filter 'c == 2')" 'a:outer_begin a:outer_end'
	lttctf report latency trace --filter 'c == 2' --json
	assert_equal "$(jq -c '[.spans[] | .name, .total_ns]' <<<"$output")" '["a:outer",800]'
	lttctf convert trace --filter 'c == 2' -o apart
	assert_equal "$(names apart)" 'a:outer_begin a:outer_end'
	lttctf convert trace --filter 'c == 2' --merge -o merged
	assert_equal "$(names merged)" 'a:outer_begin a:outer_end'
}

@test "halves from two images are not paired, though pid and thread id are the same" {
	two_chunks one other
	lttctf print trace -e a:outer
	assert_equal "$(cut -d ' ' -f 3- <<<"$output")" 'a:outer(c=2) <unfinished>
a:outer(...)'
	assert_equal "$(names trace --filter 'c == 2')" a:outer_begin
}

@test "1,501 nested spans are all paired" {
	awk 'BEGIN { print "packet s 1"
		for (n = 0; n < 1501; n++) print n, "a:deep_begin", "n=" n
		for (; n < 3002; n++) print n, "a:deep_end" }' | scripted trace
	lttctf print trace
	assert_equal "$(grep -cE ' <[0-9.]+ [nu]s>$' <<<"$output")" 1501
	assert_equal "${lines[0]}" '00:00:00.000000000 [/1] a:deep(n=0) <3.00 us>'
	assert_equal "$(names trace --filter 'n == 0')" 'a:deep_begin a:deep_end'
}

@test "print and report latency find the same spans, with and without a filter" {
	local seed
	for seed in 1 2 3 4; do
		rm -rf trace
		random_chunks "$seed"
		printed_spans trace >printed
		(($(wc -l <printed) > 100))
		reported_spans trace | diff printed -
		printed_spans trace --filter 'c == 1' >printed
		(($(wc -l <printed) > 50))
		reported_spans trace --filter 'c == 1' | diff printed -
	done
}

@test "a filter sees both halves of a span together, and its duration" {
	scripted trace <<-EOF
		packet s 7
		100 a:open_begin fd=3
		150 a:open_end errno=2
		200 a:open_begin fd=4
		500 a:open_end errno=2
		600 a:open_begin fd=3
		610 a:open_end errno=0
		700 a:open_begin fd=5
		990 a:tick
	EOF
	lttctf print trace --filter 'fd == 3 && errno != 0'
	assert_equal "$(cut -d ' ' -f 3,4 <<<"$output")" 'a:open(fd=3) ENOENT'
	lttctf convert trace --filter 'errno != 0' -o failed
	assert_equal "$(values fd failed)" '3 null 4 null'
	assert_equal "$(values fd trace --filter "\$duration > 0.25us")" '4 null 5'
	assert_equal "$(values fd trace --filter "\$duration < 1s")" '3 null 4 null 3 null'
	lttctf print trace -e a:tick --filter "\$duration > 1ms"
	assert_contains "$stderr" 'can never hold: none of these events is a span'
	lttctf_status 125 record -o never --filter "\$duration > 1ms" -- true
	assert_contains "$stderr" 'give that filter to print or report'
}

@test "a range has the spans that cross it, across chunks, with their true durations" {
	two_chunks same same
	lttctf print trace --begin +400ns --end +500ns
	assert_equal "$output" '00:00:00.000000100 app[7] a:outer(c=2) <800 ns>'
	lttctf convert trace --begin +150ns --end +160ns -o cut
	assert_equal "$(names cut)" 'a:outer_begin a:inner_begin a:inner_end a:outer_end'
	assert_equal "$(names trace --begin +150ns --end +400ns)" a:inner_end
}

@test "in any range, print, convert and report latency find the spans that overlap it" {
	local seed range
	for seed in 1 2 3 4 5 6 7; do
		rm -rf trace cut
		random_chunks "$seed"
		range=(--begin "+$((seed * 100))ns" --end "+$((seed * 100 + 130))ns")
		"$LTTCTF" print trace | sed -nE 's/^[0:]*\.0*([0-9]+) .*\(id=([0-9]+),.* <([0-9]+) ns>$/\2 \3 \1/p' |
			awk -v from=$((seed * 100)) '$3 <= from + 130 && $3 + $2 >= from { print $1, $2 }' | sort -n >expected
		(($(wc -l <expected) > 15))
		printed_spans trace "${range[@]}" | diff expected -
		reported_spans trace "${range[@]}" | diff expected -
		lttctf convert trace "${range[@]}" -o cut
		assert_equal "$(printed_spans cut | grep -cFxf expected)" "$(wc -l <expected)"
	done
}
