#!/usr/bin/env bats
# check and print on damaged traces, and repair.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr, and the inner shells expand their own.

load reader

PACKET=$((84 + 3 * 17))

# repaired NUMBERS: print shows those before the repair and after, and so does babeltrace2.
repaired() {
	lttctf_status 1 print trace
	assert_equal "$(values n trace)" "$1"
	lttctf repair trace
	assert_equal "$(values n trace)" "$1"
	lttctf check trace
	read_lossy_trace
	assert_equal "$(sed 's/.* n = \([0-9]*\) .*/\1/' events | paste -sd ' ')" "$1"
}

@test "an intact trace is counted, and repair leaves it alone" {
	numbered trace 2 3
	cp -r trace original
	lttctf check trace
	assert_equal "$output" $'6  e\n6 events in 1 trace (1 stream, 2 packets, 270 B), 0 lost, 0 faults'
	lttctf repair trace
	assert_contains "$stderr" 'nothing to repair'
	diff -r trace original
}

@test "a cut stream keeps its whole events, and what was removed restores the original" {
	numbered trace 3 3
	truncate -s -5 trace/stream
	cp trace/stream original
	assert_equal "$(checked '[.valid, .events, (.faults[] | .file, .offset)]' trace)" \
		"[false,8,\"trace/stream\",$((3 * PACKET - 17))]"
	lttctf_status 1 print trace
	assert_contains "${lines[8]}" '--- part of trace/stream cannot be read ---'
	assert_contains "$stderr" 'the file is cut short'
	run ! babeltrace2 trace
	repaired '0 1 2 3 4 5 6 7'
	cat <(head -c $((2 * PACKET)) trace/stream) trace/.removed/stream.at-$((2 * PACKET)) | cmp - original
}

@test "a stream may be cut at any byte" {
	local size events
	numbered whole 2 3
	for ((size = 1; size < 2 * PACKET; size += 7)); do
		rm -rf trace
		cp -r whole trace
		truncate -s $size trace/stream
		events=$((3 * (size / PACKET) + (size % PACKET > 84 ? (size % PACKET - 84) / 17 : 0)))
		lttctf repair trace
		assert_equal "$size: $(babeltrace2 trace | wc -l)" "$size: $events"
	done
}

@test "a tail of zeros is taken out" {
	numbered trace 2 3
	truncate -s +4096 trace/stream
	repaired '0 1 2 3 4 5'
	assert_equal "$(stat -c %s trace/.removed/stream.at-$((2 * PACKET)))" 4096
}

@test "zeros inside a slow packet are not taken for events" {
	printf 'packet s 1\n1 e n=1\n2 e n=2\n3 e n=3\n9000000000 e n=4\n' | scripted original
	lttctf convert original -o trace
	truncate -s $((88 + 2 * 12)) trace/s
	truncate -s $((88 + 5 * 12 - 3)) trace/s
	repaired '1 2'
}

@test "a true event of zeros is no damage, even where the reader's window ends" {
	# Events take 12 bytes, so the 10,923rd starts 8 bytes before the end of the first 128 KiB.
	awk 'BEGIN { print "packet s 1"
		for (n = -10922; n < 9; n++) print 2 ^ 27 + n, "e", "n=" n }' | scripted original
	lttctf convert original -o trace
	assert_equal "$(checked '[.valid, .events]' trace)" '[true,10931]'
}

@test "packets after damage are kept, and the gap stays visible" {
	numbered trace 4 3
	overwrite trace/stream $PACKET 'junk'
	overwrite trace/stream $((2 * PACKET + 84 + 17)) '\77'
	repaired '0 1 2 6 9 10 11'
	assert_equal "$(checked .missing_packets trace)" 1
}

@test "a wrong time or size in one packet does not take the later ones with it" {
	local offset
	for offset in 34 53; do
		rm -rf trace
		numbered trace 3 3
		overwrite trace/stream $((PACKET + offset)) '\1'
		repaired '0 1 2 6 7 8'
	done
	rm -rf trace
	numbered trace 3 3
	overwrite trace/stream $((PACKET + 42)) '\1'
	repaired '0 1 2 3 4 5 6 7 8'
}

@test "cut metadata keeps its whole declarations" {
	printf 'packet s 1\n1 a n=1\n2 b n=2\n' | scripted trace
	truncate -s -20 trace/metadata
	cp trace/metadata original
	repaired 1
	cmp trace/.removed/metadata.at-0 original
}

@test "cut packets of metadata are repaired too" {
	printf 'packet s 1\n1 a n=1\n2 b n=2\n' | scripted text
	lttctf convert text -o trace --packetized
	truncate -s -20 trace/metadata
	repaired 1
}

@test "a process whose metadata is empty or gone is named, and set aside" {
	local name
	for name in intact empty gone; do
		numbered trace/$name 1 2
	done
	: >trace/empty/metadata
	rm trace/gone/metadata
	lttctf_status 1 check trace
	assert_contains "$stderr" 'trace/empty/metadata:1: the metadata is empty'
	assert_contains "$stderr" 'trace/gone/metadata: offset 0: the file is missing'
	repaired '0 1'
	[[ -s trace/empty/.removed/stream.at-0 && -s trace/gone/.removed/stream.at-0 ]]
}

@test "metadata cut before its stream block gives no events, and no repair" {
	numbered trace 1 2
	sed -i '/^stream {/,$c event { name = e; fields := struct { u64 n; }; }; str' trace/metadata
	cp -r trace original
	assert_equal "$(checked '[.valid, .events]' trace)" '[false,0]'
	lttctf_status 1 repair trace
	assert_contains "$stderr" 'nothing was changed'
	diff -r trace original
}

@test "an event after its packet's end is a fault, unless LTTng wrote it" {
	numbered trace 1 3
	overwrite trace/stream 36 '\350\3'
	assert_equal "$(checked '[.valid, .events]' trace)" '[false,2]'
	sed -i 's/^env {/& tracer_name = "lttng-ust";/' trace/metadata
	assert_equal "$(checked '[.valid, .events]' trace)" '[true,3]'
}

@test "an event with a wrong time neither moves nor hides the rest of its stream" {
	local tracer
	for tracer in other lttng-ust; do
		rm -rf trace merged
		printf 'packet a 1\n1 e n=1\n2 e n=2\n3 e n=3\npacket a 1\n4 e n=4\npacket b 2\n9 e n=9\n' |
			scripted trace tracer_name=$tracer
		overwrite trace/a $((84 + 17 + 7)) '\1'
		assert_equal "$(values n trace)" '1 4 9'
		assert_equal "$(values n trace --end +1s)" '1 4 9'
		lttctf_status 1 convert trace -o merged --merge
		assert_equal "$("$LTTCTF" print --json merged | jq .time_ns | xargs)" '1 4 9'
	done
}

@test "wrong metadata is left for a person to mend, even in its last line" {
	local mistake
	for mistake in 's/s64 _n/unknown _n/' '$s/id = 1;/& loglevel = high;/'; do
		rm -rf trace original
		printf 'packet s 1\n1 a n=1\n2 b n=2\n' | scripted trace
		sed -i "$mistake" trace/metadata
		cp -r trace original
		lttctf_status 1 repair trace
		assert_matches "$stderr" 'is not declared|loglevel must be'
		diff -r trace original
	done
}

@test "a stale index goes with the damage, and a hard link keeps the original" {
	numbered trace 2 3
	mkdir trace/index
	echo stale >trace/index/stream.idx
	truncate -s -1 trace/stream
	ln trace/stream linked
	repaired '0 1 2 3 4'
	[[ ! -e trace/index/stream.idx && -s trace/.removed/stream.idx.at-0 ]]
	assert_equal "$(stat -c %s linked)" $((2 * PACKET - 1))
}

@test "repair follows no link out of the trace" {
	local link
	mkdir elsewhere
	echo kept | tee elsewhere/stream.idx >elsewhere/.draft
	cp -r elsewhere original
	for link in .removed index; do
		rm -rf trace
		numbered trace 2 3
		truncate -s -1 trace/stream
		ln -s ../elsewhere trace/$link
		lttctf_status 1 repair trace
		assert_contains "$stderr" 'it cannot be repaired'
		diff -r elsewhere original
	done
}

@test "without room to keep what it removes, repair changes nothing" {
	numbered trace 1 1000
	truncate -s -1 trace/stream
	cp trace/stream original
	run -1 --separate-stderr prlimit --fsize=4096 "$LTTCTF" repair trace
	assert_contains "$stderr" 'it cannot be repaired: File too large'
	cmp trace/stream original
}

@test "after random damage to a real trace, repair gives babeltrace2 what print showed" {
	local seed file size events
	record --clock monotonic -- sh -c 'ls -l / /etc; cat /etc/passwd'
	mv trace whole
	for seed in {1..40}; do
		RANDOM=$seed
		rm -rf trace
		cp -r whole trace
		for file in trace/*/stream_0; do
			size=$(stat -c %s "$file")
			truncate -s $((RANDOM * size / 32768)) "$file"
			((RANDOM % 2)) || truncate -s "$size" "$file"
		done
		events=$(checked .events trace)
		lttctf repair trace
		read_trace
		assert_equal "$seed: $(wc -l <events)" "$seed: $events"
	done
}
