# The tests build their own programs, since the code that the compiler makes is what they test.
# shellcheck disable=SC2034,SC2153,SC2154 # The tests use these names, and others are set outside.

load ../helpers

INPUTS=$SOURCE/tests/function/programs
BUILT=$BATS_FILE_TMPDIR

can_patch() {
	[[ -e $BUILD/.libs/liblttctf-stubs.so ]]
}

setup() {
	enter_test_folder
	can_patch || skip "needs Zydis on x86-64"
}

# compile OUTPUT SOURCE [FLAG]...
compile() {
	local compiler=gcc

	can_patch || return 0
	[[ $2 == *.cpp ]] && compiler=g++
	"$compiler" -O2 -D_GNU_SOURCE -pthread -o "$1" "$INPUTS/$2" "${@:3}"
}

# trace_functions GLOB [OPTION]... -- PROGRAM [ARG]...: its output must be what it is untraced.
trace_functions() {
	local untraced command=("$@")

	while [[ ${command[0]} != -- ]]; do command=("${command[@]:1}"); done
	untraced=$("${command[@]:1}")
	[[ $untraced ]]
	record -e 'func:*' --function "$@"
	assert_equal "$output" "$untraced"
	assert_equal "$(closing_count lost)" 0
	read_trace
}

# The functions' events in order, as "+name" for a beginning and "-name" for an end.
sequence() {
	sed -nE 's/.* func:(.*)_begin: .*/+\1/p; s/.* func:(.*)_end: .*/-\1/p' events | paste -sd ' '
}

# The number of finished calls of each function, as `report latency` pairs them.
finished() {
	"$LTTCTF" report latency --json --top 1000 trace |
		jq -r '.spans[] | select(.count > 0) | "\(.name | ltrimstr("func:"))=\(.count)"' | sort |
		paste -sd ' '
}

# The functions that were left alone.
skipped() {
	fields_of func:skipped | sed -E 's/^\{ name = "([^"]*)".*/\1/' | sort | paste -sd ' '
}
