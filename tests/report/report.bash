# The tests build their own programs, since their debug information is part of what is tested.
# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $output.

load ../helpers

INPUTS=$SOURCE/tests/report/programs

# compile OUTPUT SOURCE [FLAG]...
compile() {
	local compiler=${COMPILER:-cc}

	[[ $2 == *.cpp ]] && compiler=${COMPILER:-c++}
	"$compiler" -g -D_GNU_SOURCE -pthread -fno-builtin -o "$1" "$INPUTS/$2" "${@:3}"
}

compile_with_runtime() {
	compile "$@" -I"$SOURCE/include" -L"$BUILD/.libs" -llttctf -Wl,-rpath,"$BUILD/.libs"
}

compile_server() {
	compile_with_runtime server server.c -finstrument-functions-exclude-file-list=include/ "$@"
}

# line SOURCE MARK: prints SOURCE:N for the line whose comment is @MARK.
line() {
	echo "$1:$(grep -nF "/* @$2 */" "$INPUTS/$1" | cut -d : -f 1)"
}

# report ARG...: writes the report to ./report.json. Sets $output to the program's, and $stderr.
report() {
	run -0 --separate-stderr "$LTTCTF" report --json -o report.json "$@"
}

# Evaluates a jq program on ./report.json. `at` is the first line of a stack that is in a test's program.
query() {
	jq -r 'def place: "\(.file | split("/") | last):\(.line)";
		def places: [.[] | select(.file // "" | contains("tests/report/")) | place];
		def at: .stack | places | first;'"$1" report.json
}

assert_query() {
	assert_equal "$(query "$1")" "$2"
}

# The rows of a table, as lines, in any order.
assert_rows() {
	assert_equal "$(query "$1" | sort)" "$(printf '%s\n' "${@:2}" | sort)"
}

# The time of the first event that matches these options of print.
time_of() {
	"$LTTCTF" print --json trace "$@" | sed -E '1!d; s/^\{"time_ns":([0-9]+).*/\1/'
}

# decode_perfetto [OPTION]...: exports ./trace, and writes its slices to ./events.
decode_perfetto() {
	need_command protoc
	"$LTTCTF" export trace --format perfetto -o out "$@"
	protoc --proto_path="$SOURCE/tests/report" --decode=Trace perfetto.proto <out >decoded 2>complaints
	assert_equal "$(<complaints)" ''
	awk -f "$SOURCE/tests/report/slices.awk" decoded >events
	assert_equal "$(count ^wrong)" 0
}

report_kinds() {
	"$LTTCTF" report --help | sed -n '/^  summary /,/^$/s/^  \([a-z]\+\) .*/\1/p'
}
