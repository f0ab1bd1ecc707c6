#!/usr/bin/env bats
# Every later version must open the traces in format-1, format-1-additions and ctf-2, which
# make-samples recorded. They are never made again.
# shellcheck disable=SC2154 # bats sets $stderr.

load ../helpers

SAMPLES=$BATS_TEST_DIRNAME/format-1

# Whether it is valid, and how many events are stored, lost and overwritten.
totals() {
	"$LTTCTF" check --json "$@" | jq -r '"\(.valid) \(.events) \(.lost) \(.overwritten)"'
}

numbers() {
	"$LTTCTF" print --json -e sample:count "$@" | jq .fields.number
}

@test "a stored trace has every kind of field, with its value" {
	assert_equal "$(totals "$SAMPLES/plain")" 'true 22 0 0'
	run -0 --separate-stderr "$LTTCTF" print -e 'sample:*,libc:*' "$SAMPLES/plain"
	diff - <(sed -E 's/^[^ ]+ sample\[21\] //; s/ at sample.*//' <<<"$output") <<-END
		sample:work(job=7, stack=1) <301 us>
		sample:scalars(small=-128, large=18446744073709551615, truth=1, half=0.5, real=-1.25e+100, text="héllo", stack=2)
		sample:integers(mask=0xbeef, port=8080, bits=-3, state=BUSY(1), stack=3)
		sample:lists(array=[-1, 2, 300], sequence_length=2, sequence=[-1, 2], text_length=3, text="abc", stack=4)
		sample:nested(point={x=1, y=-2}, result_tag=word(1), result={word="five"}, stack=5)
		libc:malloc(size=4321, ptr=0x560082a5b2a0, stack=6)
		libc:open(pathname="/nonexistent", flags=O_RDONLY, mode=0, stack=7) = -1 ENOENT (No such file or directory) <28.0 us>
	END
}

@test "a stored trace keeps its times, origin and stacks" {
	run -0 "$LTTCTF" print --json -e libc:malloc "$SAMPLES/plain"
	assert_contains "$output" '"time_ns":1798213881673784001,'
	assert_equal "$(jq -r '"\(.hostname) \(.procname) \(.pid)"' <<<"$output")" 'sample-host sample 21'
	run -0 "$LTTCTF" print -e libc:malloc "$SAMPLES/plain"
	assert_contains "$output" 'at sample+0x11da < +0x20bc < +0x2606'
	run -0 "$LTTCTF" report memory "$SAMPLES/plain"
	assert_contains "$output" 'sample+0x11da'
}

@test "stored traces count their lost and overwritten events" {
	assert_equal "$(totals "$SAMPLES/lost")" 'true 96 10 0'
	diff <(numbers "$SAMPLES/lost") <(seq 0 99 | grep -v '5$')
	assert_equal "$(totals "$SAMPLES/overwritten")" 'true 148 0 858'
	diff <(numbers "$SAMPLES/overwritten") <(seq 858 999)
}

@test "stored compressed traces open whole, with each checksum" {
	for scheme in zstd gzip bzip2 xz; do
		assert_equal "$scheme $(totals "$SAMPLES/$scheme")" "$scheme true 1006 0 0"
		diff <(numbers "$SAMPLES/$scheme") <(seq 0 999)
	done
}

@test "a stored encrypted trace opens with its key, and not without" {
	assert_equal "$(totals "$SAMPLES/encrypted" --key-file "$SAMPLES/key")" 'true 1006 0 0'
	diff <(numbers "$SAMPLES/encrypted" --key-file "$SAMPLES/key") <(seq 0 999)
	run -1 --separate-stderr "$LTTCTF" print "$SAMPLES/encrypted"
	assert_contains "$stderr" --key-file
}

# Each event holds the system clock, which was set an hour forward between the two.
@test "stored clock pairs correct the times" {
	local errors='[.[] | (.time_ns / 1e9 | floor) - .fields.seconds]'

	assert_equal "$(totals "$SAMPLES/clock-pairs")" 'true 38 0 0'
	assert_equal "$("$LTTCTF" print --json -e sample:time "$SAMPLES/clock-pairs" | jq -cs "$errors")" '[0,0]'
	cp -r --no-preserve=mode "$SAMPLES/clock-pairs" trace
	rm trace/*/.clock
	assert_equal "$("$LTTCTF" print --json -e sample:time trace | jq -cs "$errors")" '[0,-3600]'
}

@test "stored traces of CTF 2 have their values, times, data and counts" {
	local samples=$BATS_TEST_DIRNAME/ctf-2
	fields() {
		"$LTTCTF" print --json -e 'sample:*' "$1" | jq -c '[.name, .fields]'
	}

	assert_equal "$(totals "$samples/plain")" 'true 22 0 0'
	diff <(fields "$SAMPLES/plain" | sed 's/"truth":1/"truth":true/') <(fields "$samples/plain")
	assert_contains "$("$LTTCTF" print --json -e libc:malloc "$samples/plain")" '"time_ns":1798713948876067940,'
	assert_contains "$("$LTTCTF" print --json "$samples/data")" '"data_hex":"6100ff"'
	assert_equal "$(totals "$samples/overwritten")" 'true 148 0 858'
	diff <(numbers "$samples/overwritten") <(seq 858 999)
}

@test "stored traces keep their requests, counters, scans and weights" {
	local samples=$BATS_TEST_DIRNAME/format-1-additions
	answer() {
		"$LTTCTF" report "$1" --json "$samples/$2" | jq -c "$3"
	}

	assert_equal "$(answer latency scanned '[.spans[] | .name, .count]')" '["sample:request",3]'
	assert_equal "$(answer counters scanned '[.counters[] | .name, .min, .max]')" '["sample:waiting",1,3]'
	assert_equal "$(answer leaks scanned '[.leaks[] | .kind, .bytes]')" '["reachable",6000,"lost",5000]'
	assert_equal "$(answer memory sampled '.totals | [.allocations, .allocated_bytes]')" '[102,36600]'
}
