#!/usr/bin/env bats
# A build without any optional package.
# shellcheck disable=SC2154 # bats sets $stderr.

export BATS_TEST_TIMEOUT=1800

load install

SAMPLES=$BATS_TEST_DIRNAME/format-1
LTTCTF=$BATS_FILE_TMPDIR/lttctf

setup_file() {
	local header

	# As good as absent: these come first, and fail.
	mkdir -p "$BATS_FILE_TMPDIR/absent"/{json-c,openssl}
	for header in zlib.h bzlib.h lzma.h zstd.h json-c/json.h openssl/evp.h; do
		echo '#error this header is left out' >"$BATS_FILE_TMPDIR/absent/$header"
	done
	configure_in "$BATS_FILE_TMPDIR" --enable-werror CFLAGS=-O0 --disable-static \
		CPPFLAGS="-I$BATS_FILE_TMPDIR/absent" --without-{zlib,bzip2,xz,zstd,openssl,json-c,libunwind,libbpf,libiberty,zydis,d3,cmocka,lttng-ust}
	make -s -C "$BATS_FILE_TMPDIR" -j"$(nproc)"
}

teardown() {
	"$LTTCTF" shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

# assert_wants PACKAGE ARG...
assert_wants() {
	run ! --separate-stderr "$LTTCTF" "${@:2}" </dev/null
	assert_contains "$stderr" 'built without'
	assert_contains "$stderr" "install $1 and build it again"
}

@test "without optional packages, lttctf records, prints and reports" {
	record --stacks -- cat /etc/passwd
	run -0 "$LTTCTF" print trace
	assert_contains "$output" 'pathname="/etc/passwd"'
	run -0 "$LTTCTF" report files trace
	assert_contains "$output" /etc/passwd
}

@test "writing with a feature that was left out names its package, and runs no program" {
	local package option

	while read -r package option; do
		assert_wants "$package" record -o trace "$option" -- touch ran
		assert_wants "$package" create main -o trace "$option"
		assert_wants "$package" convert "$SAMPLES/plain" -o copy "$option"
	done <<-END
		zlib1g-dev --compress=gzip
		zlib1g-dev --checksum=crc32
		libbz2-dev --compress=bzip2
		liblzma-dev --compress=xz
		libzstd-dev --compress=zstd
		libssl-dev --checksum=sha1
		libssl-dev --key-file=$SAMPLES/key
	END
	assert_wants zlib1g-dev record --pipe 'cat >stream' -- touch ran
	[[ ! -e ran ]]
}

@test "reading or exporting with a feature that was left out names its package" {
	assert_wants liblzma-dev print "$SAMPLES/xz"
	assert_wants libssl-dev print "$SAMPLES/encrypted" --key-file "$SAMPLES/key"
	assert_wants zlib1g-dev receive -o received
	assert_wants zlib1g-dev export "$SAMPLES/plain" --format pprof -o profile
	assert_wants node-d3 export "$SAMPLES/plain" --format html -o page.html
}

@test "repair does not take a packet that it cannot unpack for damage" {
	cp -r "$SAMPLES/xz" trace
	chmod -R u+w trace
	assert_wants liblzma-dev repair trace
	diff -r "$SAMPLES/xz" trace
}

@test "without json-c, CTF 2 is recorded, and reading it names the package and changes nothing" {
	record --ctf 2 -- cat /dev/null
	cp -r trace before
	assert_wants libjson-c-dev print trace
	assert_wants libjson-c-dev repair trace
	diff -r before trace
	assert_wants libjson-c-dev convert "$SAMPLES/plain" -o copy --ctf 2
	assert_lacks "$stderr" 'not be valid'
}
