# The tests build their own programs, since how each is compiled and linked is what they test.
# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $output.

load ../helpers

INPUTS=$SOURCE/tests/tracepoint/programs
STRICT=(-Wall -Wextra -Wpedantic -Wshadow -Werror -D_GNU_SOURCE "-I$SOURCE/include" -pthread)
SHARED_RUNTIME=("-L$BUILD/.libs" "-Wl,-rpath,$BUILD/.libs" -llttctf)
STATIC_RUNTIME=$BUILD/.libs/liblttctf.a

# use gcc|clang STANDARD: chooses what `compile` runs. A C++ standard takes every file as C++.
use() {
	local driver=$1 language=c

	if [[ $2 == *++* ]]; then
		language=c++
		driver=${1%cc}++
	fi
	need_command "$driver"
	COMPILER=("$driver" "-std=$2" -x "$language")
}

# compile OUTPUT SOURCE [FLAG]...
compile() {
	"${COMPILER[@]}" "${STRICT[@]}" -o "$1" "$INPUTS/$2" -x none "${@:3}" -Wl,--as-needed -ldl # for glibc before 2.34
}

# build SOURCE [FLAG]...: makes ./program, with the shared runtime.
build() {
	compile program "$1" -O2 "${@:2}" "${SHARED_RUNTIME[@]}"
}

# trace_program [ARG]...: records the program's own events, and reads them into ./events.
trace_program() {
	record -e 't:*' -- ./program "$@"
	read_trace
}

# The name and fields of each tracepoint's event in ./events, as babeltrace2 shows them.
own_events() {
	sed -E '/ lttctf:printf: /! { / lttctf:[a-z_]+: /d }
		s/^[^ ]* [^ ]* ([^ ]*): \{ tid = [^}]*\}, /\1 /' events
}

# The same as `lttctf print --json` shows them.
own_json_events() {
	"$LTTCTF" print trace --json -e 't:*,unix:*,lttctf:printf' |
		sed -E 's/^.*"name":"([^"]*)","pid":[0-9]+,"tid":[0-9]+,"fields":(.*),"procname".*/\1 \2/'
}

# assert_events LINE...
assert_events() {
	diff -u <(printf '%s\n' "$@") <(own_events)
}
