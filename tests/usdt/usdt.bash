# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $output.

load ../helpers

INPUTS=$SOURCE/tests/usdt/programs

need_x86_64() {
	[[ $(uname -m) == x86_64 ]] || skip "USDT probes are recorded only on x86-64"
}

# Each probe of a file, as readelf shows it: PROVIDER:NAME ARGUMENTS.
notes_of() {
	readelf -n "$1" | awk '$1 == "Provider:" { p = $2 } $1 == "Name:" { n = $2 }
		$1 == "Arguments:" { $1 = ""; print p ":" n $0 }' | sort -u
}

# assert_fields EVENT FIELDS...: the fields of each event of that name, in order.
assert_fields() {
	assert_equal "$(fields_of "$1")" "$(printf '{ %s }\n' "${@:2}")"
}

need_uprobes() {
	need_root
	if ! grep -qw tracefs /proc/filesystems || [[ ! -e /sys/bus/event_source/devices/uprobe ]] ||
		! unshare -m mount -t tracefs tracefs /sys/kernel/tracing 2>/dev/null; then
		skip "cannot use uprobes"
	fi
}

# Builds $BATS_FILE_TMPDIR/probes and plugin.so, if that can be done.
build_probes() {
	[[ $(uname -m) == x86_64 ]] && cc -E -include sys/sdt.h -xc /dev/null >/dev/null 2>&1 || return 0
	cc -O2 -g -pthread "$INPUTS/probes.c" -o "$BATS_FILE_TMPDIR/probes"
	cc -O2 -shared -fPIC "$INPUTS/plugin.c" -o "$BATS_FILE_TMPDIR/plugin.so"
}

with_probes() {
	need_x86_64
	[[ -e $BATS_FILE_TMPDIR/probes ]] || skip "systemtap-sdt-dev is not installed"
	cp "$BATS_FILE_TMPDIR"/{probes,plugin.so} .
}

# What both ways of recording must give for the steps `sizes memory texts`.
VALUE_PATTERNS='usdt:app:sizes,usdt:app:mem*,usdt:app:text(_, string)'
assert_values() {
	read_trace
	assert_fields usdt:app:sizes "arg0 = -1, arg1 = 255, arg2 = -300, arg3 = 4294967295, \
arg4 = -9223372036854775808, arg5 = 18446744073709551615, arg6 = -5"
	assert_fields usdt:app:memory 'arg0 = -2, arg1 = -3, arg2 = 1099511627776'
	sed -i 's/"x\{1000,\}/"xxx/' events
	assert_fields usdt:app:text 'arg0 = 1, arg1 = "first"' 'arg0 = 2, arg1 = "second"' \
		'arg0 = 3, arg1 = "(null)"' 'arg0 = 4, arg1 = "(bad address)"' 'arg0 = 5, arg1 = "edge"' \
		'arg0 = 6, arg1 = "xxx...(cut)"'
}

# spans_named NAME: how many such spans ./trace has.
spans_named() {
	"$LTTCTF" report latency --json trace | jq --arg name "$1" '[.. | objects | select(.name == $name) | .count][0]'
}
