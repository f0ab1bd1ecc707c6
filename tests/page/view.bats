#!/usr/bin/env bats
# The server of lttctf view. browsers.bats tries its page.
# shellcheck disable=SC2154 # bats sets $stderr.

# The second load would undo the teardown of the first, so this order matters.
load ../probe/probe
load page

setup_file() {
	cd "$BATS_FILE_TMPDIR" && build explored
}

view_steps() {
	need_command curl
	record --on-full wait -e 'a:*' -- "$BATS_FILE_TMPDIR/explored" rare 20000
	start_view view trace
}

get() {
	curl -s --noproxy '*' "$@"
}

status_of() {
	get -o /dev/null -w '%{http_code}' "$@"
}

@test "it listens on loopback, and answers only with its secret and to its own name" {
	view_steps
	assert_matches "$URL" '^http://127\.0\.0\.1:[0-9]+/[0-9a-f]{32}/$'
	root=${URL%/*/}
	assert_equal "$(status_of "$URL") $(status_of -H 'Host: localhost:8000' "$URL")" '200 200'
	for refused in "$root/" "${URL%?/}x/" "$root/marks/0/100/10/0/0"; do
		assert_equal "$(status_of "$refused")" 403
	done
	for host in example.test localhost.example.test ''; do
		assert_equal "$(status_of --http1.0 -H "Host: $host" "$URL")" 403
	done
	for malformed in marks marks/0/1/0/0/0 marks/0/99999999999999999999/9/0/0 find/best/0/0/0/0/x weights/1; do
		assert_equal "$(status_of "$URL$malformed")" 404
	done
	first=$URL
	start_view second trace
	[[ ${URL: -33} != "${first: -33}" ]]
	kill "$VIEW"
	wait "$VIEW"
}

@test "any window has exactly the events and the time that the trace has there" {
	view_steps
	origin=$(time_of)
	"$LTTCTF" print --json trace -e a:tick | sed -E 's/^\{"time_ns":([0-9]+).*/\1/' >ticks
	RANDOM=21
	for count in 1 2 255 256 257 3000 19000; do
		line=$((1 + RANDOM % (20000 - count)))
		from=$(sed -n "${line}p" ticks) to=$(sed -n "$((line + count - 1))p" ticks)
		found=$(get "${URL}marks/$((from - origin))/$((to - origin))/16000/0/0" |
			jq '.texts as $texts | [.marks[] | select($texts[.[5]] == "a:tick") | .[9].count // 1] | add')
		# A block of 256 that is under three pixels wide counts whole, even across an edge.
		((found >= count && found <= count + (count > 1 ? 512 : 0)))
		exact=$(get "${URL}find/next/$((from - origin))/0/0/0/%0Atick" | jq -r '.texts[.marks[0][6]]')
		assert_equal "$exact" "id=$((line - 1))"
	done
	assert_equal "$(get "${URL}marks/0/9000000000000/100/0/0" | jq '[.marks[] | .[9].count // 1] | add')" 40005
	report latency trace
	assert_query '.spans[0].total_ns' "$(get "${URL}weights/0/9000000000000" | jq '.spans[0][1]')"
}

@test "a bad port, a port in use and no place for the index are refused with the way out" {
	view_steps
	run -2 "$LTTCTF" view trace --port http
	assert_contains "$output" 'give a number up to 65535'
	port=${URL##*:}
	run -1 "$LTTCTF" view trace --port "${port%%/*}"
	assert_contains "$output" 'choose another address or port'
	TMPDIR=$PWD/absent run -1 "$LTTCTF" view trace
	assert_contains "$output" 'set TMPDIR to a directory with room'
}

@test "a row has no link if nothing of it is drawn, and no link seeks a frame such as [kernel]" {
	need_perf_events
	record -e @cpu -- dd if=/dev/urandom of=/dev/null bs=1M count=20 status=none
	"$LTTCTF" export trace -o page.html
	sed -n 's/.*id="data"[^>]*>\([^<]*\)<.*/\1/p' page.html >data.json
	jq -c '.texts as $texts | .reports[].tables[].rows[] |
		{ terms: [$texts[.[1][]]], last: (.[-1] | numbers | $texts[.]) }' data.json >rows
	assert_equal "$(jq -c 'select(.last == "cpu:time").terms' rows)" '[]'
	assert_equal "$(jq -r '.terms[] | select(startswith("$at=["))' rows)" ''
}
