# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# A call of an empty function that is built with -finstrument-functions, and of one that is patched.

readonly CALLS=1000000

# The program calls one function far more often than any other.
functions_to_disk() {
	local most
	lttctf_timed -e @functions -- functions $CALLS
	most=$(read_trace "$trace" --no-delta --clock-cycles | awk '
		match($0, / function = 0x[0-9A-F]+/) { events[substr($0, RSTART, RLENGTH)]++ }
		END { for (name in events) if (events[name] > most) most = events[name]; print most }')
	expect 'entries and exits' "$most" $((2 * turns))
}

functions_in_flight() {
	local stored
	lttctf_timed --flight -e @functions -- functions $((3 * CALLS))
	stored=$(count_checked)
	((stored + overwritten >= 2 * turns && stored + overwritten < 2 * turns + 100)) ||
		fail "$stored events are stored and $overwritten overwritten, of $turns calls"
}

# patched_to_disk GLOB|PROTOTYPE
patched_to_disk() {
	lttctf_timed -e 'func:*' --function "$1" -- plain-functions $CALLS
	expect 'beginnings and ends' "$(read_trace "$trace" --no-delta --clock-cycles | grep -c ' func:leaf_')" $((2 * turns))
}

row untraced-call 'Instrumented call, untraced' -- timed -- functions $((20 * CALLS))
row call-flight "Instrumented call, \`--flight\`" floor=untraced-call peer=uftrace-call -- functions_in_flight
row call 'Instrumented call, to disk' floor=untraced-call peer=uftrace-call -- functions_to_disk
row uftrace-call 'uftrace call' floor=untraced-call tool=uftrace -- uftrace_timed functions $CALLS

row plain-call 'Plain call, untraced' -- timed -- plain-functions $((20 * CALLS))
row patched-call "\`--function\`, to disk" floor=plain-call peer=uftrace-patched -- patched_to_disk 'lea[f]'
row patched-values "\`--function\` with values, to disk" floor=plain-call peer=uftrace-patched -- \
	patched_to_disk 'uint64_t leaf(uint64_t turn)'
row uftrace-patched "uftrace \`-P\`" floor=plain-call tool=uftrace -- uftrace_timed --patch=leaf plain-functions $CALLS
