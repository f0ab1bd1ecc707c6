#!/usr/bin/env bats
# A program whose system calls are rewritten behaves as it does untraced.
# shellcheck disable=SC2154 # bats sets $output and $stderr.

load rewrite

setup_file() {
	export PROGRAM=$BATS_FILE_TMPDIR/unharmed
	compile "$PROGRAM" unharmed.cpp
}

# passes SCENARIO [OPTION]...
passes() {
	"$PROGRAM" "$1"
	rewrite "${@:2}" -- "$PROGRAM" "$1"
}

@test "the registers, the flags and the red zone are kept" {
	passes registers
	assert_equal "$(count 'syscall:access_begin: .*pathname = "/"')" 2
}

@test "the vector registers are kept, on the runtime's slow paths too" {
	passes vectors --stacks --buffer-size 64K
	assert_equal "$(count syscall:access_end)" 9000
}

@test "awkward places are rewritten, and one with no room or no rules is named" {
	for _ in searched cached; do
		passes sites
		assert_equal "$(marks 3) $(marks 4)" '3 0'
		address=$(objdump -d "$PROGRAM" | sed -n '/<no_room>:/,/ret/s/^ *\(\w*\):.*syscall.*/\1/p')
		assert_contains "$stderr" "not recorded, in unharmed at 0x$address and 1 more place,"
		assert_contains "$(fields_of lttctf:notice)" "at 0x$address"
	done
}

@test "a cancelled thread runs its destructors, whether it is blocked or not" {
	record -e syscall:read --flight --buffer-size 64K -- "$PROGRAM" cancellation
	assert_contains "$stderr" 'recorded by rewriting code'
}

@test "backtrace gets through wherever a signal interrupts a call" {
	record -e syscall:getppid --flight --buffer-size 64K -- "$PROGRAM" backtraces
	assert_contains "$stderr" 'recorded by rewriting code'
}

@test "a call is restarted or interrupted by a signal, and the handler's calls are inside it" {
	passes restarts
	"$LTTCTF" print --json trace >json
	assert_equal "$(jq -rs 'map(select(.tid == .pid and (.name | test(":(read|write|rt_sigreturn)_"))))
		| .[-12:] | map((.name | ltrimstr("syscall:")) + (.fields.errno // "" | tostring)) | join(" ")' json)" \
		"$(printf 'read_begin write_begin write_end0 rt_sigreturn_begin rt_sigreturn_end0 read_end%s\n' 0 4 | xargs)"
}

@test "a call that a newer glibc could cancel is made at its own address" {
	[[ $(getconf GNU_LIBC_VERSION) < 'glibc 2.41' ]] || skip "this x86-64 glibc has such a function itself"
	passes cancellable
	assert_equal "$(fields_of syscall:pause_end)" '{ ret = -1, errno = 4 }'
}

@test "a call needs no more stack than the manual says" {
	untraced=$("$PROGRAM" stack_use)
	rewrite --stacks -- "$PROGRAM" stack_use
	assert_equal "$(count 'faccessat_begin: .*"relative"')" 1
	((output - untraced <= 3072)) || fail "it took $((output - untraced)) bytes"
}
