#!/usr/bin/env bats
# Other people's programs, with all their functions traced.
# shellcheck disable=SC2154 # bats sets $output.

load function

@test "every awkward scenario passes" {
	need_shared awkward/score
	printf '#!/bin/sh\nshift\nexec "%s" record --function "*" "$@"\n' "$LTTCTF" >with-functions
	chmod +x with-functions
	run -0 "$SHARED/awkward/score" "$PWD/with-functions"
	assert_contains "$output" '1..32'
}

@test "sqlite3 gives the same answers" {
	need_command sqlite3
	trace_functions '*' -- sqlite3 :memory: \
		'with recursive n(i) as (select 1 union all select i + 1 from n where i < 50) select sum(i * 1.5) from n'
	assert_equal "$(count ' func:sqlite3_step_begin:')" "$(count ' func:sqlite3_step_end:')"
	(($(count ' func:sqlite3_step_end:') >= 2))
}

@test "node walks its stack through calls of traced functions" {
	need_command node
	trace_functions 'v8::internal::Runtime_*' -- node -e 'console.log(new Error().stack.length)'
}
