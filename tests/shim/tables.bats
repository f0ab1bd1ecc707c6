#!/usr/bin/env bats
# The tables against glibc, real programs and the manual; and what the shim asks of the system.
# shellcheck disable=SC2154 # bats sets $output.

load shim

@test "the tables cover what common programs import" {
	local name path files=()

	for name in sqlite3 redis-server nginx git python3 tar cp make gcc; do
		path=$(PATH=/usr/bin:/usr/sbin command -v "$name") && files+=("$path")
	done
	path=$(cc -print-file-name=libsqlite3.so.0)
	[[ $path != /* ]] || files+=("$path")
	# Another release's programs import other functions, which is no fault of the shim's.
	grep -qx VERSION_CODENAME=bookworm /etc/os-release || skip "the list is for Debian 12"
	imports_of "${files[@]}" | grep @GLIBC_ | without_versions >imported
	grep -qx __openat_2 imported
	exports_of "$SHIM" | without_versions | comm -13 - imported >unwrapped
	assert_equal "$(grep -vxEf <(grep -v '^#' "$SOURCE/tests/shim/untraced-imports.txt") unwrapped)" ''
}

@test "where glibc has a large-file or fortified variant of a call, so has the shim" {
	exports_of "$SHIM" | without_versions >wrapped
	sed -E 's/.*/&64\n__&_chk\n__&_2/' wrapped | sort -u >variants
	exports_of "$(cc -print-file-name=libc.so.6)" | without_versions | comm -12 - variants >real
	grep -qx __pread64_chk real
	assert_equal "$(comm -23 real wrapped)" ''
}

@test "where glibc has two functions behind a name, the shim has both versions" {
	exports_of "$SHIM" >wrapped
	nm -D --defined-only "$(cc -print-file-name=libc.so.6)" | awk '
		{ name = $3; sub(/@.*/, "", name) }
		!seen[name, $1]++ { functions[name]++ }
		{ versions[name] = versions[name] $3 "\n" }
		END { for (name in functions) if (functions[name] > 1) printf "%s", versions[name] }' |
		grep -wFf <(without_versions <wrapped) | sort >needed
	[[ $(uname -m) != x86_64 ]] || grep -qx realpath@GLIBC_2.2.5 needed
	assert_equal "$(comm -23 needed wrapped)" ''
}

@test "the manual lists every event of the shim, and no other" {
	strings "$SHIM" | grep -oE '((libc|func):\w+|lttctf:(file|socket))$' | plain_names >events
	diff events <(documented 'Events by group')
}

@test "the shim and the runtime need only libc, and a few words of static TLS" {
	local library size libraries=("$SHIM" "$BUILD/.libs/liblttctf.so")

	# With --disable-static-tls, only the shim keeps this promise.
	if grep -qxF 'S["STATIC_TLS_TRUE"]="#"' "$BUILD/config.status"; then libraries=("$SHIM"); fi
	for library in "${libraries[@]}"; do
		assert_equal "$(objdump -p "$library" | awk '$1 == "NEEDED" && $2 !~ /^(ld-|lib(dl|pthread|rt|util)\.)/ { print $2 }')" \
			libc.so.6
		assert_equal "$(imports_of "$library" | grep -cE '^(__tls_get_addr|malloc|calloc)@')" 0
		size=$(readelf -lW "$library" | awk '$1 == "TLS" { print $6 }')
		((size > 0 && size <= 144)) || fail "$library has $((size)) bytes of TLS"
	done
}

@test "the manual lists every system call in the sources" {
	grep -rhoE --include='*.[ch]' '\bSYS_[a-z_0-9]+' "$SOURCE"/{liblttctf,preload} | cut -c 5- |
		grep -vx seccomp | sort -u >made # The shim only watches for that one.
	assert_equal "$(documented 'System calls' | comm -13 - made)" ''
}

numbers_of() {
	sed 's/^/SYS_/' | cc -E -P -imacros sys/syscall.h - | grep -xE '[0-9]+'
}

@test "a seccomp filter needs to allow only the program's system calls and the listed ones" {
	local scenario own listed

	need_command strace
	strace -o /dev/null true || skip "strace does not work here"
	ulimit -c 0
	compile confine confine.c
	compile program survivors.c
	mapfile -t listed < <(documented 'System calls' |
		grep -vxE 'getsock(name|opt)|fcntl|connect|read|sendmsg|sendto|setsockopt|socket' | numbers_of)
	for scenario in once errno_kept handler_jumps children_without_handlers cleared_environment; do
		strace -f -o calls ./program "$scenario" >/dev/null
		mapfile -t own < <(sed -En 's/^[0-9]+ +(\w+)\(.*/\1/p' calls | sort -u | numbers_of)
		record --stacks --buffer-size 64K -- ./confine "${own[@]}" "${listed[@]}" -- ./program "$scenario"
		read_lossy_trace
		(($(count "$MARK") > 0))
	done
	record_status 159 -- ./confine "${own[@]}" -- ./program once
}
