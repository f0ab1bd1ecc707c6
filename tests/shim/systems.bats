#!/usr/bin/env bats
# What differs between releases of glibc and of Linux. scripts/test-systems runs these on several.
# shellcheck disable=SC2016,SC2154 # jq and the shell have variables too, and bats sets $output.

load shim

libc_exports() {
	exports_of "$(cc -print-file-name=libc.so.6)"
}

@test "a program that probes for a function finds it only if it would without the shim" {
	local names libraries=('-Wl,--no-as-needed' -ldl -lrt -lutil)

	# Left out are the shim's own names, and old versions, which work but which dlsym() passes over.
	mapfile -t names < <(exports_of "$SHIM" | without_versions |
		grep -vE '^(lttctf_|__gmon_start__|__asan_|__[fl]?x(stat|mknod))')
	compile libprobing.so probing.c -shared -fPIC "${libraries[@]}"
	compile probing probing.c "${libraries[@]}" "$PWD/libprobing.so"
	./probing "${names[@]}" >expected
	assert_equal "$(grep -c ' fsync$' expected)" 4
	record -- ./probing "${names[@]}"
	diff expected - <<<"$output"
	diff expected <(LD_PRELOAD=$SHIM ./probing "${names[@]}")
}

@test "each function that glibc has gained since 2.28 has a wrapper, or is known to need none" {
	libc_exports >all
	grep -E '@GLIBC_2\.([0-9]|1[0-9]|2[0-8])(\.|$)' all | without_versions >old
	nm -D --defined-only "$(cc -print-file-name=libc.so.6)" |
		awk '$2 ~ /[TWi]/ && $3 !~ /PRIVATE/ { print $3 } END { print "planted" }' | without_versions |
		comm -23 - old | comm -23 - <(exports_of "$SHIM" | without_versions) >unwrapped
	assert_equal "$(grep -vxEf <(grep '^[^#]' "$SOURCE/tests/shim/unwrapped-since-2.28.txt") unwrapped)" planted
}

@test "the bytes of dprintf are counted once, fortified or not" {
	local level

	need_command jq
	for level in 0 2; do
		compile newer newer.c -O2 -U_FORTIFY_SOURCE "-D_FORTIFY_SOURCE=$level" -ldl
		record -- ./newer dprintf
		assert_equal "$("$LTTCTF" report files --json trace |
			jq '.files[] | select(.path | endswith("/out")) | .written_bytes')" 9500
	done
}

@test "a child of pidfd_spawn is traced, though it has an environment of its own" {
	need_command jq
	compile newer newer.c -ldl
	run ./newer pidfd_spawn
	((status != 77)) || skip "this glibc lacks pidfd_spawn"
	record -- ./newer pidfd_spawn
	read_json
	assert_equal "$(jq 'select(.name == "libc:posix_spawn_end") | .fields.pid' json)" "$output"
	assert_equal "$(jq 'select(.name == "libc:open_begin" and .fields.pathname == "/dev/null") | .pid' json)" \
		"$output"
}

@test "with the system calls of Linux 4.18, stacks are recorded and the user's pipe is let go" {
	compile old-linux linux-4.18.c
	compile newer newer.c -g -ldl
	./old-linux "$LTTCTF" record -o trace --stacks -- sh -c './newer dprintf; ls -l /proc/$PPID/fd >held' \
		7>pipe 2>errors
	assert_lacks "$(cat held)" /pipe
	assert_matches "$(./old-linux "$LTTCTF" print trace)" 'main [a-z/]*newer\.c:'
	assert_equal "$(wc -l <errors)" 1
}

@test "with the requests of Linux 4.18, ptrace gives the same system calls" {
	local runner

	[[ $(uname -m) == x86_64 ]] || skip "system calls are recorded only on x86-64"
	need_command jq
	compile old-linux linux-4.18.c
	compile newer newer.c -ldl
	for runner in env ./old-linux; do
		rm -rf trace
		"$runner" "$LTTCTF" record -o trace -e @syscalls --syscalls-by ptrace -- ./newer dprintf
		read_json -e 'syscall:write_*,syscall:exit_group*'
		jq -c '[.name, (.fields | del(.buf))]' json >"${runner#./}.calls"
	done
	grep -q '"count":500' env.calls
	diff env.calls old-linux.calls
}
