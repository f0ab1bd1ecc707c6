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
	expect 'reports of the leak' "$(grep -cE '^758.8 KiB +1,000 +lost +main' "$log")" 1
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

valgrind_missing() {
	local command
	for command in valgrind sqlite3 git python3 g++ jq; do
		command -v $command >/dev/null || echo $command
	done
}

valgrind_prepare() {
	c++ -g -O2 -o "$programs/lost-classes" "$here/../report/programs/lost-classes.cpp"
	cc -g -O2 -D_GNU_SOURCE -fno-builtin -o "$programs/lost" "$here/../report/programs/lost.c"
	git init --quiet repository
	echo first >repository/file
	git -C repository add file
	echo second >>repository/file
}

leaks_by_valgrind() {
	report_timed valgrind --leak-check=full "$programs/leaky" $ALLOCATIONS
	expect 'reports of the leak' "$(grep -c 'definitely lost: 777,000 bytes in 1,000' "$log")" 1
}

# lost_bytes PROGRAM...: fails unless valgrind finds the same bytes and blocks.
lost_bytes() {
	local blocks
	quietly "$BUILD/lttctf" report leaks --json -o leaks.json -- "$@"
	read -r result blocks < <(jq -r '.totals | "\(.lost_bytes) \(.lost_blocks)"' leaks.json)
	quietly valgrind "$@"
	expect 'lost bytes and blocks' "$result $blocks" "$(tr -d , <"$log" |
		awk '/(definitely|indirectly) lost:/ { bytes += $4; blocks += $7 } END { print bytes + 0, blocks + 0 }')"
}

# scan_time COUNT: what --scan adds to a recording of almost no events, for each block.
scan_time() {
	local plain
	rm -rf leaks scanned
	report_timed "$BUILD/lttctf" record -o leaks -e libc:exit -- "$programs/live-blocks" "$1"
	plain=$result
	report_timed "$BUILD/lttctf" record -o scanned --scan -e libc:exit -- "$programs/live-blocks" "$1"
	expect 'scans that found the lost tree' "$(grep -cE '^heap.*[0-9a-f]l.*[0-9a-f]i' scanned/.recording)" 1
	result=$(awk "BEGIN { print ($result - $plain) * 1e6 / $1 }")
}

# leaks_memory COUNT
leaks_memory() {
	rm -rf leaks
	quietly "$BUILD/lttctf" record -o leaks --scan --stacks -e @memory -- "$programs/leaky" "$1"
	quietly command time -f %M -o resident "$BUILD/lttctf" report leaks leaks
	expect_planted_leak
	result=$(awk '{ print $1 * 1024 / 1e6 }' resident)
	rm -r leaks
}

row leaky 'A million allocations, untraced' unit=ms -- report_timed "$programs/leaky" $ALLOCATIONS
row leaks "\`lttctf report leaks -- PROGRAM\`" unit=ms floor=leaky peer=heaptrack-leaks -- leaks_by_lttctf
row heaptrack-leaks "\`heaptrack\` and \`heaptrack_print\`" unit=ms floor=leaky tool=heaptrack -- \
	leaks_by_heaptrack
row leaks-again 'The first of those, against valgrind' unit=ms peer=valgrind-leaks tool=valgrind -- leaks_by_lttctf
row valgrind-leaks "\`valgrind --leak-check=full\`" unit=ms floor=leaky tool=valgrind -- leaks_by_valgrind
row scan 'The scan, for each of a million live blocks' -- scan_time $ALLOCATIONS
row scan-tenfold 'The scan, for each of ten million' floor=scan -- scan_time $((10 * ALLOCATIONS))
row lost-planted 'Lost in a random graph, and as valgrind finds' unit=B tool=valgrind -- lost_bytes "$programs/lost" random
row lost-cxx 'Lost by a C++ program, likewise' unit=B tool=valgrind -- lost_bytes "$programs/lost-classes"
row lost-sqlite 'Lost by sqlite3, likewise' unit=B tool=valgrind -- \
	lost_bytes sqlite3 :memory: 'create table t(a); insert into t values (1); select * from t'
row lost-git "Lost by \`git diff\`, likewise" unit=B tool=valgrind -- lost_bytes git -C repository diff
row lost-python 'Lost by python3, likewise' unit=B tool=valgrind -- lost_bytes /usr/bin/python3 -c 'import json, re'
row leaks-memory "Memory of \`lttctf report leaks\`" unit=MB -- leaks_memory $ALLOCATIONS
row leaks-memory-tenfold "Memory of \`report leaks\` on ten million allocations" unit=MB floor=leaks-memory -- \
	leaks_memory $((10 * ALLOCATIONS))
