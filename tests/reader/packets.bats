#!/usr/bin/env bats
# Checksums, compression and encryption.
# shellcheck disable=SC2154 # bats sets $stderr.

load reader

make_keys() {
	printf '%064d\n' 1 >key
	printf '%064d\n' 2 >other-key
}

@test "every combination is read back, and is what other tools make of the documented layout" {
	local compress checksum key
	need_command zstd
	need_python cryptography python3-cryptography
	numbered trace 3 100
	make_keys
	lttctf convert trace -o plain
	tail -c +89 plain/stream >events
	for compress in none gzip bzip2 xz zstd; do
		for checksum in none crc32 md5 sha1; do
			for key in '' key; do
				[[ $compress$checksum$key != nonenone ]] || continue
				rm -rf copy
				lttctf convert trace -o copy --compress $compress --checksum $checksum ${key:+--key-file key}
				cmp <("$LTTCTF" print trace) <("$LTTCTF" print copy --key-file key)
				"$PYTHON" "$HERE/unwrap.py" copy/stream key | cmp - events
			done
		done
	done
}

@test "record applies the options, and convert takes them off for other readers" {
	make_keys
	record --compress zstd --checksum sha1 --key-file key -e @files -- cat key
	run ! grep -rF --exclude=metadata "$PWD" trace
	mv trace wrapped
	lttctf convert wrapped -o trace --key-file key
	assert_contains "$stderr" 'which is not encrypted'
	read_trace
	assert_equal "$(count 'libc:open_begin.*pathname = "key"')" 1
	assert_same_events wrapped trace --key-file key
}

@test "babeltrace2 reads a trace that has only checksums" {
	record --checksum crc32 -e @files -- cat /dev/null
	read_trace
	assert_equal "$(wc -l <events)" "$(checked .events trace)"
}

@test "a missing or wrong key names the packet, and repair removes nothing for it" {
	numbered plain 1 5
	make_keys
	lttctf convert plain -o trace --key-file key
	lttctf_status 1 print trace
	assert_contains "$stderr" 'trace/stream: offset 0: the packet cannot be read: it is encrypted; give its key'
	lttctf_status 1 check trace --key-file other-key
	assert_contains "$stderr" 'trace/stream: offset 0: the packet cannot be read: the key is wrong'
	lttctf_status 1 repair trace --key-file other-key
	lttctf_status 1 convert trace -o copy --key-file other-key
	[[ ! -e copy && ! -e trace/.removed ]]
	lttctf convert trace -o copy --key-file key --new-key-file other-key
	assert_equal "$(values n copy --key-file other-key)" '0 1 2 3 4'
}

@test "an encrypted packet's context cannot be altered unseen" {
	numbered plain 1 5
	make_keys
	lttctf convert plain -o trace --key-file key
	overwrite trace/stream 80 '\2'
	lttctf_status 1 check trace --key-file key
	assert_contains "$stderr" 'the packet was altered'
}

@test "a wrong checksum names the packet, and the others are read" {
	local checksum size
	printf 'packet s 1\n1 e n=1\npacket s 2\n2 e n=2\npacket s 3\n3 e n=3\n' | scripted plain
	for checksum in crc32 md5 sha1; do
		lttctf convert plain -o $checksum --checksum $checksum
		size=$(($(stat -c %s $checksum/s) / 3))
		overwrite $checksum/s $((2 * size - 1)) '\1'
		lttctf_status 1 check $checksum
		assert_contains "$stderr" "$checksum/s: offset $size: the packet cannot be read: its checksum does not match"
		assert_equal "$(values n $checksum)" '1 3'
	done
}

@test "content that swells beyond its stated size is refused" {
	numbered plain 1 1000
	lttctf convert plain -o trace --compress xz
	overwrite trace/stream 91 '\0\10\0\0'
	lttctf_status 1 check trace
	assert_contains "$stderr" 'decompresses to more than its stated size'
}

@test "a key file may be typed in the usual ways, and a bad one is refused" {
	numbered plain 1 1
	printf 'abcdef01%.0s' {1..8} >key
	lttctf convert plain -o trace --key-file key
	{ printf '\xef\xbb\xbf' && printf 'ABCD EF01\r\n%.0s' {1..8}; } >typed
	lttctf check trace --key-file typed
	echo secret >short
	lttctf_status 2 check trace --key-file short
	assert_contains "$stderr" 'does not hold a key of 64 hexadecimal digits'
}
