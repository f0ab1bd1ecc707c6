# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# A trivial process from its start to its end, in a loop.

startup_loop=(spawn 200 1 "$programs/trivial")

# in_microseconds COMMAND...
in_microseconds() {
	"$@"
	result=$(awk "BEGIN { print $result / 1000 }")
}

startup_recorded() {
	lttctf_timed -- "${startup_loop[@]}"
	expect_pairs "$turns" libc
}

row untraced-process 'A trivial process, untraced' unit=µs -- \
	in_microseconds timed -- "${startup_loop[@]}"

row process "A trivial process under \`lttctf record\`" unit=µs floor=untraced-process \
	peer=lttng-process -- in_microseconds startup_recorded
row process-added 'What lttctf adds to a process' unit=µs peer=lttng-process-added -- \
	difference process untraced-process

row lttng-process "A trivial process under LTTng's libc wrapper" unit=µs floor=untraced-process \
	tool=LTTng -- in_microseconds lttng_libc_timed "${startup_loop[@]}"
row lttng-process-added 'What LTTng adds to a process' unit=µs tool=LTTng -- \
	difference lttng-process untraced-process
