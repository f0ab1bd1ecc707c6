# Shared by the tests of the reading commands.
# shellcheck disable=SC2034,SC2154 # bats and helpers.bash set these, and the tests use ours.

load ../helpers

HERE=$SOURCE/tests/reader
HERE_BUILT=$BUILD/tests/reader
export TZ=UTC PYTHONDONTWRITEBYTECODE=1

# lttctf_status STATUS ARG...: sets $output and $stderr.
lttctf_status() {
	run "-$1" --separate-stderr "$LTTCTF" "${@:2}"
}

lttctf() {
	lttctf_status 0 "$@"
}

# scripted DIR [NAME=VALUE]... <SCRIPT
scripted() {
	python3 "$HERE/scripted_trace.py" "$@"
}

# numbered DIR PACKETS EVENTS-EACH: one stream of `e n=N` at N microseconds. A packet has 84 bytes
# before its events, which take 17 each.
numbered() {
	awk -v total=$(($2 * $3)) -v each="$3" 'BEGIN { for (n = 0; n < total; n++) {
		if (n % each == 0) print "packet stream 1"
		print n * 1000, "e", "n=" n } }' | scripted "$1"
}

# values FIELD PRINT-ARG...: that field of each event, on one line.
values() {
	"$LTTCTF" print --json "${@:2}" 2>/dev/null | jq -r ".fields.$1" | paste -sd ' '
}

# checked JQ-FILTER CHECK-ARG...
checked() {
	"$LTTCTF" check --json "${@:2}" 2>/dev/null | jq -c "$1"
}

# The two traces hold the same events, from the same threads at the same times.
assert_same_events() {
	"$LTTCTF" print --json "$1" "${@:3}" | jq -cS . | sort >one.json
	"$LTTCTF" print --json "$2" "${@:3}" | jq -cS . | sort >other.json
	[[ -s one.json ]] || fail "$1 has no events"
	diff one.json other.json | head -n 6
	cmp one.json other.json
}

# overwrite FILE OFFSET BYTES, with the bytes as printf writes them.
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# need_python MODULE PACKAGE: sets $PYTHON. Debian's modules are for Debian's interpreter, which may
# not be first on the path.
need_python() {
	for PYTHON in /usr/bin/python3 python3; do
		"$PYTHON" -c "import $1" 2>/dev/null && return
	done
	skip "$2 is not installed"
}

need_bt2() {
	need_python bt2 python3-bt2
}

# Sets $PYTHON to one whose babeltrace2 reads CTF 2.
need_bt2_for_ctf2() {
	for PYTHON in "$BUILD/babeltrace21/python3" /usr/bin/python3; do
		"$PYTHON" -c 'import bt2; exit(bt2.__version__.startswith("2.0"))' 2>/dev/null && return
	done
	skip 'babeltrace2 2.1 is absent; scripts/get-babeltrace21 unpacks it'
}

# Sets $output to the number of events compared.
compare() {
	run -0 --separate-stderr "$PYTHON" "$HERE/compare.py" "$LTTCTF" "$@"
}
