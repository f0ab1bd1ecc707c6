#!/usr/bin/env bats
# export --format otlp.
# shellcheck disable=SC2016,SC2154 # jq's programs have a $, and bats sets $stderr.

load report

SCHEMA=${XDG_CACHE_HOME:-$HOME/.cache}/lttctf-tests/node_modules/@opentelemetry/otlp-transformer

setup_file() {
	compile_with_runtime "$BATS_FILE_TMPDIR/requests" requests.c
}

# export_case 'CASE [COUNT]' [OPTION]...: writes ./out.otlp, and all its spans to ./report.json.
export_case() {
	# shellcheck disable=SC2086 # one or two words
	record -e 'app:*' --stacks -- "$BATS_FILE_TMPDIR/requests" $1
	run -0 --separate-stderr "$LTTCTF" export trace -o out.otlp "${@:2}"
	jq -s '[.[].resourceSpans[].scopeSpans[].spans[] |
		.fields = (.attributes | from_entries | map_values(first(.[])))]' out.otlp >report.json
}

# The names of the spans from each one's root down to it, within its trace.
PATHS='. as $all | def path: . as $span | [$all[] | select(.spanId == $span.parentSpanId and .traceId == $span.traceId)] |
	(map(path + " > ") | join("")) + $span.name; .[] | path'

fits_schema() {
	node "$SOURCE/tests/report/otlp-schema.cjs" "$SCHEMA" "$1"
}

@test "a request is a trace, with its stages and their spans under it" {
	export_case handoff
	assert_equal "$(query "$PATHS" | sort | uniq -c | xargs)" \
		'3 app:request 3 app:request > app:parse 3 app:request > app:store 3 app:request > app:store > app:write'
	assert_query '[(map(.traceId), map(.spanId)) | unique | length] | join(" ")' '3 12'
	assert_query '.[] | select(.fields.status == "500") | [.fields.key, .fields.size, .startTimeUnixNano, .endTimeUnixNano] | join(" ")' \
		"2 20 $(time_of -e app:request_begin --filter 'key == 2') $(time_of -e app:request_end --filter 'key == 2')"
	assert_equal "$(jq -r '.resourceSpans[].resource.attributes | from_entries | .["service.name"].stringValue' out.otlp)" requests
	"$LTTCTF" export trace --format otlp | cmp - out.otlp
}

@test "a span that is not chosen passes its parent on" {
	export_case handoff -e app:request,app:write
	assert_equal "$(query "$PATHS" | sort -u)" $'app:request\napp:request > app:write'
}

@test "a field trace_id joins a span and all under it to that trace" {
	export_case joined
	assert_rows '.[] | select(.traceId | test("^(4bf92f3577b34da6a3ce929d0e0e4736|ab0{28}cd)$")) | .name' \
		app:request app:store app:write app:types
	assert_rows '.[] | select(.parentSpanId | IN("b7ad6b7169203331", "0000000000001234")) | "\(.name) \(.traceId)"' \
		'app:request 0af7651916cd43dd8448eb211c80319c' 'app:types ab0000000000000000000000000000cd'
	assert_query 'map(.traceId) | unique | length' 6
	assert_contains "$stderr" 'ignored 1 value of trace_id'
	assert_query '.[] | select(.name == "app:types").fields | [.text, .largest, .real, .odd] | tojson' \
		'["\"a\"\n�","18446744073709551615",1.5,"-Infinity"]'
}

@test "a traceparent may have spaces around it or a later version, and a broken one is counted" {
	export_case headers
	assert_rows '.[] | select(.traceId == "0af7651916cd43dd8448eb211c80319c") | .parentSpanId' \
		0000000000000001 0000000000000002
	assert_contains "$stderr" 'ignored 2 values of trace_id'
}

@test "a span with no end is marked, one with no beginning is counted, and no span at all is a failure" {
	export_case mistakes
	assert_rows '.[] | select(.fields["lttctf.unfinished"]) | .fields.key' 1 3
	assert_contains "$stderr" 'left out 2 spans that have no beginning'
	record -e 'app:*' -- "$BATS_FILE_TMPDIR/requests" counters
	run -1 "$LTTCTF" export trace -o none.otlp
	assert_contains "$output" 'otlp holds only spans'
	[[ ! -e none.otlp ]]
}

@test "every line fits OpenTelemetry's own schema" {
	local case

	need_command node
	[[ -d $SCHEMA ]] || skip "@opentelemetry/otlp-transformer is not installed; run scripts/install-packages full"
	for case in joined mistakes 'many 1500'; do
		export_case "$case"
		fits_schema out.otlp
	done
	assert_query length 3000
	(($(wc -l <out.otlp) > 1 && $(wc -L <out.otlp) < 1 << 20))
	sed s/startTimeUnixNano/startTime/ out.otlp >wrong.otlp
	run -1 fits_schema wrong.otlp
}
