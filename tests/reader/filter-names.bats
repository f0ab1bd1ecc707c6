#!/usr/bin/env bats
# Filters take the names that print shows, and never match nothing in silence.
# shellcheck disable=SC2154 # bats sets $output and $stderr.

load reader

record_files() {
	record_status 1 -e @files "$@" -- sh -c 'echo >made; cat missing made/x'
}

# paths FILTER: the last part of each relative path in the calls that it chooses.
paths() {
	"$LTTCTF" print trace -e libc:open --filter "$1" | sed -nE 's/.*pathname="([^/"][^"]*)".*/\1/p' | paste -sd ' '
}

# assert_never FILTER COMPARISON REASON
assert_never() {
	lttctf print trace --filter "$1"
	assert_contains "$stderr" "\`$2\` can never hold: $3"
}

record_states() {
	cat >states.c <<-'EOF'
		#include <lttctf/tracepoint.h>
		int main(void)
		{
			for (unsigned char EPERM = 0; EPERM < 3; EPERM++)
				TRACEPOINT(app, step, EPERM, LTTCTF_ENUM(state, EPERM, (IDLE, 0), (BUSY, 1), (EIO, 2)));
		}
	EOF
	cc -I"$SOURCE/include" states.c -o states -L"$BUILD/.libs" -llttctf -Wl,-rpath,"$BUILD/.libs"
	record -e 'app:*' -- ./states
}

@test "errors and flags go by their names, when reading and when recording" {
	record_files
	assert_equal "$(paths 'errno == ENOENT')" missing
	assert_equal "$(paths '"ENOTDIR" == errno')" made/x
	assert_equal "$(paths 'flags & O_CREAT')" made
	assert_equal "$(paths 'flags == O_WRONLY|O_CREAT|O_TRUNC || 0')" made
	lttctf_status 2 print trace --filter 'flags | 1'
	assert_contains "$stderr" '| joins only flags'
	assert_equal "$(paths 'flags & O_CREAT == 0 && errno != ENOENT')" made/x
	record_files --filter 'flags & O_TRUNC || errno == "ENOTDIR"'
	assert_equal "$(paths 1)" made
	assert_equal "$(values errno trace --filter 'errno > 0')" 20
}

@test "a label needs no quotes, and a field or a label comes before a constant of its name" {
	record_states
	assert_equal "$(values EPERM trace --filter 'state == BUSY')" 1
	assert_equal "$(values EPERM trace --filter 'EIO == state')" 2
	assert_equal "$(values EPERM trace --filter 'EPERM == 0')" 0
}

@test "a comparison that can never hold is named, with the reason" {
	record_files
	assert_never 'fd == 1 || errno == "ENOEN" ' 'errno == "ENOEN"' 'the field is not text'
	assert_never 'errno == EAI_NONAME' 'errno == EAI_NONAME' 'that is not a value of errno'
	assert_never 'pathname == 3' 'pathname == 3' 'the field is text'
	assert_never '(flags & O_RDONLY)' 'flags & O_RDONLY' 'that mask is 0'
	assert_never '0 > count' '0 > count' "the field's type has no such value"
	assert_never 'fd == 1.5' 'fd == 1.5' "the field's type has no such value"
	record_files --filter 'pathname == 3 || errno == "ENOEN" || fd == 1'
	assert_equal "$(grep -o '.*can never hold: the field is [a-z]*' <<<"$stderr")" \
		"lttctf: \`pathname == 3\` can never hold: the field is text
lttctf: \`errno == \"ENOEN\"\` can never hold: the field is not"
	record_states
	assert_never 'state == "BUZY"' 'state == "BUZY"' 'the field has no such label'
	assert_never 'EPERM == 256' 'EPERM == 256' "the field's type has no such value"
	lttctf print trace --filter 'state == "B*" || EPERM >= 255 || EPERM < 0.5 || EPERM != 300 || state == 7'
	assert_equal "$stderr" ''
}
