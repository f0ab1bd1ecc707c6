#!/usr/bin/env bats
# Each call's events. The programs print what the trace must hold; see programs/expect.h.
# shellcheck disable=SC2154 # bats sets $output.

load shim

setup_file() {
	local name

	cd "$BATS_FILE_TMPDIR" || return
	for name in files paths streams memory net locks wait process endings; do
		compile "$name" "$name.c" -w
	done
	for name in files paths streams memory net wait; do
		compile "$name-large" "$name.c" -w -O1 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -fbuiltin
	done
	compile files-fortified files.c -w -O1 -D_FORTIFY_SOURCE=2 -fbuiltin
	compile functions functions.c -finstrument-functions
}

# assert_calls GROUP PROGRAM...: the trace has just the calls that each says it made.
assert_calls() {
	local program expected actual line

	for program in "${@:2}"; do
		cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")" || return
		record -e "$1" -- "$BATS_FILE_TMPDIR/$program"
		read_trace
		mapfile -t expected <<<"$output"
		mapfile -t actual < <(awk -f "$SOURCE/tests/shim/calls.awk" events)
		for line in "${!expected[@]}"; do
			# shellcheck disable=SC2053 # It is a pattern.
			[[ ${actual[line]} == ${expected[line]//\[/\\[} ]] ||
				fail "$program: expected \"${expected[line]}\" but got \"${actual[line]}\""
		done
		assert_equal "${#actual[@]}" "${#expected[@]}"
		assert_equal "$(grep -oE 'libc:\w+' events | plain_names |
			comm -23 - <(documented 'Events by group' "\`$1\`"))" ''
	done
}

@test "@files records descriptors and transfers, also in large-file and fortified builds" {
	need_glibc 2.34 # Before that, the open inside shm_open is seen too.
	assert_calls @files files files-large files-fortified
}

@test "@files records calls on paths, in every variant and version" {
	assert_calls @files paths paths-large
}

@test "@files records streams, and the reads and writes inside stdio" {
	assert_calls @files streams streams-large
}

@test "@memory records blocks and mappings" {
	assert_calls @memory memory memory-large
}

@test "@net records sockets with readable addresses" {
	assert_calls @net net net-large
}

@test "@locks records every form, whether it waited, and both versions of condition variables" {
	assert_calls @locks locks
}

@test "@wait records polling, sleeping and waiting for signals" {
	assert_calls @wait wait wait-large
}

@test "@process records threads, children, signals and changes of user" {
	need_glibc 2.34 # Before that, the fork inside forkpty is seen too.
	assert_calls @process process
}

@test "every call gives the same result while its events are off" {
	local program

	for program in files-large paths streams memory net locks wait process; do
		cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")"
		LD_PRELOAD=$SHIM "$BATS_FILE_TMPDIR/$program" >/dev/null
	done
}

@test "@process records how a process ends" {
	ulimit -c 0
	record_status 134 -e @process -- "$BATS_FILE_TMPDIR/endings" by_abort
	read_trace
	assert_equal "$(fields_of libc:abort)" '{ }'
	record_status 7 -e @process -- "$BATS_FILE_TMPDIR/endings" by_underscore_exit
	read_trace
	assert_equal "$(fields_of libc:_exit)" '{ status = 7 }'
	record -e @process -- "$BATS_FILE_TMPDIR/endings" by_return
	read_trace
	assert_equal "$(fields_of libc:exit)" '{ status = 0 }'
	record -e @process -- "$BATS_FILE_TMPDIR/endings" by_daemon
	read_trace
	assert_equal "$(fields_of libc:daemon)" '{ nochdir = 1, noclose = 1, ret = 0, errno = 0 }'
}

@test "a thread's start, name and end are recorded" {
	record -- "$BATS_FILE_TMPDIR/endings" of_threads
	read_trace
	assert_equal "$(count libc:thread_start:)" 2
	assert_equal "$(fields_of libc:thread_return)" '{ retval = 0x11 }'
	assert_equal "$(fields_of libc:pthread_exit)" '{ retval = 0x22 }'
	assert_contains "$(grep -E "$MARK" events)" '"worker"'
}

@test "@functions records entry and exit in order" {
	local main inner

	record -e @functions -- "$BATS_FILE_TMPDIR/functions"
	read -r main inner <<<"$output"
	read_trace
	assert_equal "$(sed -En 's/.*func:([a-z]+):.*function = (\w+).*/\1 \L\2/p' events | xargs)" \
		"entry $main entry $inner exit $inner exit $main"
}

@test "these programs call every function that the shim stands in for" {
	[[ $(uname -m) == x86_64 ]] || skip "the old versions are those of x86-64"
	need_glibc 2.36
	# systems.bats has those whose events depend on the release.
	exports_of "$SHIM" | without_versions | grep -vE 'dprintf|^pidfd_spawn' |
		grep -vE '^(lttctf_|__gmon_start__$|__asan_|dl(open|error|close|addr)$|.*longjmp)' >wrapped
	imports_of "$BATS_FILE_TMPDIR"/* 2>/dev/null | without_versions >called
	assert_equal "$(comm -23 wrapped called)" ''
}
