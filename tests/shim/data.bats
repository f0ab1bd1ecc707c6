#!/usr/bin/env bats
# --data: the first bytes of what calls read and write.
# shellcheck disable=SC2030,SC2031,SC2154 # bats sets $output and $stderr.

load shim

setup_file() {
	compile "$BATS_FILE_TMPDIR/data" data.c -w
}

setup() {
	enter_test_folder
	DATA=$BATS_FILE_TMPDIR/data
}

teardown() {
	timeout 20 "$LTTCTF" shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

# moved TRACE [OPTION]...: the name, result and data of each transfer on the test's descriptors.
moved() {
	"$LTTCTF" export "$@" --format jsonl -o rows
	jq -r 'select((.fields.fd // .fields.sockfd) >= 50 and (.name | test("(read|write|send|recv).*_end")))
		| "\(.name | sub(".*:"; "") | rtrimstr("_end")) \(.fields.ret) \(.fields.data)"' rows | paste -sd '|'
}

@test "each way of reading and writing gives the first bytes that were moved" {
	record -e @files,@net --data 8 -- "$DATA"
	assert_equal "$(moved trace)" 'write 12 hello, w|pread 5 world|writev 12 abcdefgh|preadv 5 hijkl|read 0 |write 5 stdio|send 8 datagram|recv 8 data|sendmsg 12 abcdefgh|recvmsg 12 abcdefgh|sendmmsg 2 ab'
	read_trace
	assert_equal "$(count 'libc:write_end: .* ret = 12, errno = 0, data_length = 8, data = "hello, w" }')" 1
	record -e @files,@net -- "$DATA"
	read_trace
	assert_equal "$(count 'libc:write_end: .* ret = 12, errno = 0 }')" 1
	assert_equal "$(count data_length)" 0
}

@test "bytes that cannot be read, or that were not moved, are left out" {
	record -e @files,@net --data 8 -- "$DATA" bad
	assert_equal "$(moved trace)" 'write 10 |write 10 end|writev 7 abend|write -1 |writev -1 |recv 5 '
}

@test "any bytes stay text, and filters see past a null one" {
	record -e @files --data 32 -- "$DATA" odd
	assert_contains "$("$LTTCTF" print trace)" '= 20 (data_length=20, data="a\x00\x1b[2J\"\xff\n</script>é")'
	assert_equal "$("$LTTCTF" print --json trace -e libc:write_end | jq -ac '.fields | [.data, .data_hex]')" \
		'["a\u0000\u001b[2J\"\ufffd\n</script>\u00e9","61001b5b324a22ff0a3c2f7363726970743ec3a9"]
["plain",null]'
	"$LTTCTF" export trace -o rows.csv
	assert_equal "$(python3 -c 'import csv, json
print(*(json.loads(row["fields"]).get("data_hex") for row in csv.DictReader(open("rows.csv", encoding="utf-8")) if row["name"] == "libc:write_end"))')" \
		'61001b5b324a22ff0a3c2f7363726970743ec3a9 None'
	"$LTTCTF" export trace -o page.html
	assert_equal "$(grep -ac 'script>é' page.html):$(grep -ac '</script>é\|'$'\033' page.html)" 1:0
	read_trace
	assert_equal "$("$LTTCTF" print trace --filter 'data == "*script*"' | grep -c write)" 1
	record -e @files --data 32 --filter 'data == "*script*"' -- "$DATA" odd
	assert_equal "$("$LTTCTF" print --json trace -e @files | jq -r '"\(.name) \(.fields.ret)"')" 'libc:write_end 20'
}

@test "each session gets as many bytes as it asked for, also after save and load" {
	"$LTTCTF" create none -o none -e @files
	"$LTTCTF" create few -o few -e @files --data 2
	"$LTTCTF" create most -o most -e @files --data 4 --filter 'fd == 50'
	"$LTTCTF" save file.session
	assert_contains "$("$LTTCTF" status)" '--data 4'
	"$LTTCTF" destroy most
	rm -rf most
	"$LTTCTF" load file.session
	for session in none few most; do "$LTTCTF" start "$session"; done
	"$LTTCTF" run -- "$DATA" odd
	for session in none few most; do "$LTTCTF" destroy "$session"; done
	assert_equal "$(moved none --filter 'count == 5')" 'write 5 null'
	assert_equal "$(moved few --filter 'count == 5')" 'write 5 pl'
	assert_equal "$(moved most --filter 'count == 5')" 'write 5 plai'
}

@test "--data goes up to 64K, and to a sixteenth of the buffer" {
	record -e libc:writev --data 64K --buffer-size 1M -- "$DATA" long
	assert_equal "$(moved trace)" "writev 70001 y$(head -c 65535 /dev/zero | tr '\0' x)"
	record -e libc:writev --data 256 --buffer-size 4K -- "$DATA" long
	assert_equal "$(moved trace | wc -c)" $((13 + 256 + 1))
	record_status 125 --data 65537 -- true
	assert_contains "$stderr" '--data cannot be "65537"; give a number of bytes from 0 to 64'
	record_status 125 --data 257 --buffer-size 4K -- true
	assert_contains "$stderr" '--data must be at most a sixteenth of --buffer-size'
}
