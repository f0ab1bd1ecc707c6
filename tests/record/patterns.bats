#!/usr/bin/env bats
# Choosing events with -e.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load record

# assert_chosen NAMES ARG...
assert_chosen() {
	record "${@:2}" -- "$WORKLOAD" emit=1 text=1 kinds=1 malloc=1 mark=file
	assert_equal "$(event_names)" "$1"
}

@test "without -e, tracepoints and libc calls are all recorded" {
	record -- "$WORKLOAD" emit=1 malloc=1 mark=file
	for name in test:count libc:malloc libc:free libc:write_begin libc:write_end; do
		assert_contains "$(event_names)" "$name"
	done
}

@test "a name or a glob chooses events" {
	assert_chosen 'test:text' -e test:text
	assert_chosen 'test:count test:text' -e 'test:*'
	assert_chosen 'kind:k17 kind:k27' -e '*:k[12]7'
	assert_chosen 'kind:k10 kind:k50' -e 'kind:k[!2-4]0'
	assert_chosen 'test:text' -e 'test:????'
}

@test "patterns add up, by commas or by repeating -e" {
	assert_chosen 'kind:k10 libc:free test:text' -e 'test:text, kind:k10' --event libc:free
}

@test "an exclusion wins wherever it stands" {
	assert_chosen 'test:count' -e 'test:*,!test:text'
	assert_chosen 'test:count' -e '!test:text' -e 'test:*'
}

@test "exclusions alone start from everything" {
	assert_chosen 'test:count test:text' -e '!kind:*,!libc:*'
}

@test "a group chooses its calls, in any case" {
	assert_chosen 'libc:free libc:malloc' -e @memory
	assert_chosen 'libc:malloc' -e '@Memory,!libc:free'
	assert_chosen 'libc:write_begin libc:write_end' -e 'libc:malloc,libc:write,!@memory'
}

@test "a pattern that matched nothing is named" {
	assert_chosen 'test:count' -e test:count,test:txet
	assert_contains "$stderr" 'no event matched "test:txet"'
	assert_lacks "$stderr" '"test:count"'
}

@test "a group that matched nothing is not taken for a mistake in typing" {
	record -e @net,@functions -- true
	assert_contains "$stderr" '"@net", since no program with the shim made such a call'
	assert_contains "$stderr" '"@functions"; use --function, or build the program with -finstrument-functions'
}

@test "a pattern that cannot be right is refused" {
	record_status 125 -e @memroy -- true
	assert_contains "$stderr" 'there is no group "@memroy"; the groups are @memory'
	record_status 125 -e 'test:a,,test:b' -- true
	assert_contains "$stderr" 'has an empty pattern'
	record_status 125 -e "$(printf %01025d 0)" -- true
	assert_contains "$stderr" 'the limit is 1024 bytes'
	record_status 125 -e "$(seq -s, -f 'test:event%g' 3000)" -- true
	assert_contains "$stderr" 'the patterns take more than the limit'
}

@test "a thousand patterns are taken" {
	assert_chosen 'test:text' -e "$(seq -s, -f 'test:e%g' 1000),test:text"
}

@test "a pattern for calls without --call names that option" {
	record -e 'call:*' -- true
	assert_contains "$stderr" 'no event matched "call:*"; such events come from --call PROTOTYPE'
}
