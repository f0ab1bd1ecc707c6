# Shared by the tests of report cpu.
load probe

setup() {
	need_perf_events
	enter_test_folder
}

# figure NAME MEMBER: a figure of the function's row, in percent of the sampled time. A busy host
# takes time away from a virtual machine, and that has no samples.
figure() {
	query "100 * ([.functions[] | select(.name == \"$1\").$2] | add // 0) / .totals.sampled_ns | round"
}

# assert_between VALUE LOW HIGH
assert_between() {
	(($1 >= $2 && $1 <= $3)) || fail "$1 is not between $2 and $3; $(query '.totals, .functions[:6][] | tojson')"
}

# The percentage of the samples in this function whose stacks are complete and end in main.
reaching_main() {
	query "[.stacks[] | select(any(.stack[]; .function == \"$1\"))] |
		100 * (map(select((.truncated | not) and any(.stack[]; .function == \"main\")).samples) | add // 0) /
		(map(.samples) | add) | floor"
}

# The functions of the heaviest stack that starts in this one.
busiest_in() {
	query "first(.stacks[].stack | select(.[0].function == \"$1\")) | map(.function) | join(\" < \")"
}
