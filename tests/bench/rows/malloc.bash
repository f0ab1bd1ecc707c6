# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# A malloc and its free, called 15 frames deep in a program that knows of no tracer.

readonly PAIRS=400000 PAIRS_WITH_STACKS=100000 PAIRS_UNTRACED=10000000

malloc_off() {
	lttctf_timed -e bench:other -- malloc $PAIRS_UNTRACED
	expect_pairs 0 libc
}

# malloc_to_disk [THREADS]
malloc_to_disk() {
	lttctf_timed -e @memory -- malloc $PAIRS "$@"
	expect_pairs "$turns" libc
}

malloc_with_stacks() {
	lttctf_timed --stacks -e @memory -- malloc $PAIRS_WITH_STACKS
	expect_pairs "$turns" libc stack
}

row untraced-pair "\`malloc\` and \`free\`, untraced" -- timed -- malloc $PAIRS_UNTRACED
row pair-off "\`malloc\` and \`free\` with the shim loaded and off" floor=untraced-pair -- malloc_off
row pair-off-added "What the idle shim adds to \`malloc\` and \`free\`" -- difference pair-off untraced-pair

row pair-disk "\`malloc\` and \`free\` to disk" floor=untraced-pair peer=lttng-pair -- malloc_to_disk
row lttng-pair "\`malloc\` and \`free\` to disk, LTTng" floor=untraced-pair tool=LTTng -- \
	lttng_libc_timed malloc $PAIRS

# Among threads, the shim fences each stamp.
row pair-threads "\`malloc\` and \`free\` to disk, on two threads" floor=pair-disk \
	peer=lttng-pair-threads -- malloc_to_disk 2
row lttng-pair-threads "\`malloc\` and \`free\` on two threads, LTTng" floor=lttng-pair tool=LTTng -- \
	lttng_libc_timed malloc $PAIRS 2

row pair-stacks "\`malloc\` and \`free\` with stacks 15 deep" floor=untraced-pair peer=heaptrack-pair -- \
	malloc_with_stacks
row heaptrack-pair "\`malloc\` and \`free\` with stacks, heaptrack" floor=untraced-pair tool=heaptrack -- \
	heaptrack_timed malloc $PAIRS_WITH_STACKS
