#!/usr/bin/env bats
# The core tests, with the command, the daemon and the programs built for aarch64 and run by qemu-user.
# shellcheck disable=SC2034,SC2046,SC2154 # The helpers use ENTER, and bats sets $output.

load builds

SYSROOT=$BUILD/soak/arm64-sysroot
CROSS=$BUILD/soak/aarch64
ENTER=("$SOURCE/tests/endurance/as-aarch64" "$SYSROOT")

prepare() {
	[[ $(uname -m) == x86_64 ]] || skip "this machine is no x86-64"
	need_command aarch64-linux-gnu-g++
	need_command qemu-aarch64-static
	unshare -rm mount -t binfmt_misc none /proc/sys/fs/binfmt_misc ||
		skip "needs user namespaces, and Linux 6.7"
	"$SOURCE/tests/endurance/make-sysroot" "$SYSROOT"
	build_in "$CROSS" --host=aarch64-linux-gnu CC=gcc CXX=g++ --enable-werror
}

assert_pass() {
	assert_tests_pass "$CROSS" "$SOURCE/tests/endurance/left-out/aarch64.txt" "$@"
}

@test "on aarch64, events are stamped by cntvct_el0 and read back at the right time" {
	local frequency before time

	prepare
	echo '#include <stdio.h>
		int main(void) { long hz; asm("mrs %0, cntfrq_el0" : "=r"(hz)); printf("%ld", hz); }' |
		"${ENTER[@]}" cc -x c -o frequency -
	frequency=$("${ENTER[@]}" ./frequency)
	run -0 --separate-stderr "${ENTER[@]}" "$CROSS/lttctf" record -o trace -e test:clock -- \
		"$CROSS/tests/record/workload" sleep=300 clock
	assert_contains "$(cat trace/*/metadata)" 'description = "cycle counter"'
	assert_matches "$(cat trace/*/metadata)" 'freq = ([0-9]+);'
	note "measured ${BASH_REMATCH[1]} Hz; cntfrq_el0 says $frequency"
	((BASH_REMATCH[1] > frequency * 999 / 1000 && BASH_REMATCH[1] < frequency * 1001 / 1000))
	read_trace --clock-seconds
	assert_matches "$(grep test:clock: events)" '^.([0-9]+)\.([0-9]{9}).* before = ([0-9]+)'
	time=${BASH_REMATCH[1]}${BASH_REMATCH[2]} before=${BASH_REMATCH[3]}
	((time > before - 1000000 && time < output + 1000000))
}

@test "on aarch64, the unit tests pass" {
	prepare
	assert_pass $(unit_tests_of "$CROSS")
}

@test "on aarch64, the tests of tracepoints pass" {
	prepare
	assert_pass tracepoint/{types,edges,declared,linkage}.bats
}

@test "on aarch64, the tests of recording and sessions pass" {
	prepare
	assert_pass record/{events,buffers,format,signals}.bats session/{chunks,conditions}.bats
}

@test "on aarch64, the tests of the shim's calls and stacks pass" {
	prepare
	assert_pass shim/{calls,stacks}.bats call/values.bats
}
