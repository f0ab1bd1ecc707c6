# The tests build their own programs, since how each is linked is what they test.
# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $output.

load ../helpers

INPUTS=$SOURCE/tests/call/programs
ADD='int add(int left, int right)'

# compile OUTPUT SOURCE [FLAG]...
compile() {
	local compiler=cc

	[[ $2 == *.cpp ]] && compiler=c++
	"$compiler" -D_GNU_SOURCE -pthread -o "$1" "$INPUTS/$2" -L. "-Wl,-rpath,$PWD" "${@:3}"
}

compile_library() {
	compile "$@" -shared -fPIC
}

# with_sample SOURCE [FLAG]...: builds ./program, and the library that it calls.
with_sample() {
	[[ -e libsample.so ]] || compile_library libsample.so sample.c
	compile program "$@" -lsample
}

# trace_calls PROTOTYPES PROGRAM [ARG]...: its output must be what it is untraced.
trace_calls() {
	local untraced

	untraced=$("${@:2}")
	record -e 'call:*' --call "$1" -- "${@:2}"
	assert_equal "$output" "$untraced"
	read_trace
}

# assert_fields EVENT FIELDS...: the fields of each event of that name, in order.
assert_fields() {
	assert_equal "$(fields_of "call:$1")" "$(printf '{ %s }\n' "${@:2}")"
}
