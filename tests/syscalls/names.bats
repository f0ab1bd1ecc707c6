#!/usr/bin/env bats
# print: the names of a system call's flags, commands, signals and errors.
# shellcheck disable=SC2030,SC2031 # bats sets $output.

load ../helpers

setup() {
	[[ $(uname -m) == x86_64 ]] || skip "system calls are recorded only on x86-64"
	enter_test_folder
	cc -D_GNU_SOURCE -w -o names "$SOURCE/tests/syscalls/programs/names.c"
}

# For each call between the two of getppid(): its name, and the constants on its line in order.
constants() {
	python3 -c 'import re, sys
for line in sys.stdin.read().split("getppid(")[1].splitlines()[1:]:
	call = re.search(r"(\w+)\((.*)", line)
	if call and "lttctf:" not in line:
		print(call[1], *sorted(re.findall(r"\b[A-Z][A-Z0-9_]{2,}\b", call[2])))'
}

@test "print names what strace names" {
	need_command strace
	strace -o by-strace ./names || skip 'strace does not work here'
	record -e @syscalls -- ./names
	assert_equal "$("$LTTCTF" print trace | constants)" "$(constants <by-strace)"
	assert_equal "$(constants <by-strace | wc -l)" 38
}

@test "bits without a name stay numbers, as do all in JSON, and filters take the names" {
	record -e @syscalls -- ./names
	run -0 "$LTTCTF" print trace
	assert_contains "$output" 'syscall:openat(dirfd=AT_FDCWD, pathname="absent", flags=O_RDONLY|O_CLOEXEC|0x40000000, mode=0) = -1 ENOENT (No such file or directory) <'
	assert_contains "$output" 'level=9999, optname=4) = -1 '
	assert_contains "$output" '(st_mode=S_IFCHR|0666, st_size=0)'
	assert_equal "$("$LTTCTF" print --json trace -e syscall:futex --filter 'futex_op == FUTEX_WAIT_PRIVATE' |
		jq 'select(.name == "syscall:futex_begin").fields.futex_op')" 128
}
