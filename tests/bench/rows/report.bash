# shellcheck shell=bash disable=SC2154,SC2034 # run sets the shared variables, and reads $result
# From starting a program of a million allocations to reading what it leaked.

readonly ALLOCATIONS=1000000

# report_timed COMMAND...: the whole command's time in milliseconds.
report_timed() {
	local start=$EPOCHREALTIME
	quietly "$@"
	result=$(awk "BEGIN { print ($EPOCHREALTIME - $start) * 1e3 }")
}

expect_planted_leak() {
	expect 'reports of the leak' "$(grep -cE '^758.8 KiB +1,000 +main' "$log")" 1
}

leaks_by_lttctf() {
	report_timed "$BUILD/lttctf" report leaks -- "$programs/leaky" $ALLOCATIONS
	expect_planted_leak
}

heaptrack_and_print() {
	env -u DISPLAY -u WAYLAND_DISPLAY heaptrack -o leaks/trace "$programs/leaky" $ALLOCATIONS &&
		heaptrack_print --print-leaks=1 --print-peaks=0 --print-allocators=0 \
			--print-temporary=0 --file leaks/trace.*
}

leaks_by_heaptrack() {
	rm -rf leaks
	mkdir leaks
	report_timed heaptrack_and_print
	expect 'reports of the leak' "$(grep -c '^777.00K leaked over 1000 calls from$' "$log")" 1
}

# leaks_memory COUNT
leaks_memory() {
	rm -rf leaks
	quietly "$BUILD/lttctf" record -o leaks --stacks -e @memory -- "$programs/leaky" "$1"
	quietly command time -f %M -o resident "$BUILD/lttctf" report leaks leaks
	expect_planted_leak
	result=$(awk '{ print $1 * 1024 / 1e6 }' resident)
	rm -r leaks
}

row leaky 'A million allocations, untraced' unit=ms -- report_timed "$programs/leaky" $ALLOCATIONS
row leaks "\`lttctf report leaks -- PROGRAM\`" unit=ms floor=leaky peer=heaptrack-leaks -- leaks_by_lttctf
row heaptrack-leaks "\`heaptrack\` and \`heaptrack_print\`" unit=ms floor=leaky tool=heaptrack -- \
	leaks_by_heaptrack
row leaks-memory "Memory of \`lttctf report leaks\`" unit=MB -- leaks_memory $ALLOCATIONS
row leaks-memory-tenfold "Memory of \`report leaks\` on ten million allocations" unit=MB floor=leaks-memory -- \
	leaks_memory $((10 * ALLOCATIONS))
