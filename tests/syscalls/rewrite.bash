# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $stderr.

load ../helpers

INPUTS=$SOURCE/tests/syscalls/programs
# Each file of tests has a cache of its own.
export LTTCTF_CACHE=$BATS_FILE_TMPDIR/cache

setup() {
	enter_test_folder
	[[ $(uname -m) == x86_64 ]] || skip "only x86-64 code is rewritten"
	grep -q 'define WITH_ZYDIS 1' "$BUILD/config.h" || skip "this build has no Zydis"
}

# compile OUTPUT SOURCE [FLAG]...
compile() {
	local compiler=cc

	[[ $(uname -m) == x86_64 ]] || return 0
	[[ $2 == *.cpp ]] && compiler=c++
	"$compiler" -D_GNU_SOURCE -g -O1 -pthread -Wl,--build-id,-z,now -o "$1" "$INPUTS/$2" "${@:3}"
}

# rewrite [OPTION]... -- PROGRAM...
rewrite() {
	record -e @syscalls "$@"
	read_trace
	assert_equal "$(closing_count lost)" 0
}

# How often the programs' mark() was called with that number.
marks() {
	count "syscall:getsid_begin: .* pid = $((1000000000 + $1))\b"
}

assert_nothing_missed() {
	assert_lacks "$stderr" 'not recorded'
}
