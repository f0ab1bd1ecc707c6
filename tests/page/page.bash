# shellcheck disable=SC2034 # The tests use these names.

load ../report/report

HERE=$SOURCE/tests/page

# build NAME: compiles NAME.c of this folder.
build() {
	INPUTS=$HERE compile_with_runtime "$1" "$1.c"
}

# start_view NAME ARG...: runs lttctf view until the test ends, and sets $URL and $VIEW.
start_view() {
	"$LTTCTF" view "${@:2}" >"$1.url" 2>"$1.errors" 3>&- &
	VIEW=$!
	VIEWS+=("$VIEW")
	eventually grep -q 'open that address' "$1.errors"
	URL=$(<"$1.url")
}

teardown() {
	((${#VIEWS[@]} == 0)) || kill "${VIEWS[@]}" 2>/dev/null || true
	timeout 20 "$LTTCTF" shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}
