#!/usr/bin/env bats
# A plugin with tracepoints, in a host whose reserve of static TLS is used up.
# shellcheck disable=SC2154 # bats sets $stderr.

load ../endurance/endurance

INPUTS=$BATS_TEST_DIRNAME/programs

# build_host LIBRARY-DIRECTORY
build_host() {
	cc -shared -fPIC -DFILLER -o filler.so "$INPUTS/tls-plugin.c"
	for number in {1..400}; do cp filler.so "filler-$number.so"; done
	cc -shared -fPIC "-I$SOURCE/include" -o plugin.so "$INPUTS/tls-plugin.c" \
		"-L$1" "-Wl,-rpath,$1" -llttctf
	cc -pthread -o host "$INPUTS/tls-host.c"
}

# assert_traced [VARIABLE=VALUE]: in a session, and with the shim.
assert_traced() {
	ctl create main -o session -e 'plugin:*'
	ctl start
	env "$@" ./host
	ctl destroy
	assert_equal "$(values_in session plugin:hit number)" '1 2 3'
	record -e 'plugin:*' -- env "$@" ./host
	assert_equal "$(values_in trace plugin:hit number)" '1 2 3'
}

@test "the plugin loads if liblttctf is preloaded" {
	build_host "$BUILD/.libs"
	assert_traced "LD_PRELOAD=$BUILD/.libs/liblttctf.so"
}

@test "the plugin loads if liblttctf was built with --disable-static-tls" {
	configure_in build --enable-werror --disable-static-tls --disable-static CFLAGS=-O0
	make -s -C build -j"$(nproc)" liblttctf.la
	build_host "$PWD/build/.libs"
	assert_traced
}
