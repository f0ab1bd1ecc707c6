# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $output.

load ../endurance/endurance

# Nothing in the build tree may be made again while other tests use it.
make_in_build() {
	MAKEFLAGS='' make --silent -C "$BUILD" --old-file=install-paths.h "$@"
}

# A folder that any user can enter, as bats's own is not. Sets $OPEN.
make_open_folder() {
	OPEN=$(mktemp -d /tmp/lttctf-install-XXXXXX)
	chmod 755 "$OPEN"
}

teardown() {
	rm -rf "$TEST_RUNDIR" "${OPEN:-}"
}

needed_by() {
	objdump -p "$1" | awk '$1 == "NEEDED" && $2 !~ /^ld-/ { print $2 }'
}

# assert_records LTTCTF PROGRAM: examples/hello.c, as this user and, if that is root, as nobody too.
assert_records() {
	local user work as

	for user in "$(id -un)" $( ((EUID)) || echo nobody); do
		work=$(mktemp -d "$OPEN/work-XXXXXX")
		chown "$user" "$work"
		as=(env -C "$work" -u LTTCTF_RUNDIR)
		[[ $user != nobody ]] || as=(setpriv --reuid nobody --regid 65534 --clear-groups "${as[@]}")
		run -0 "${as[@]}" "$1" record -o trace -- "$2"
		assert_contains "$output" ' 0 lost'
		run -0 "${as[@]}" "$1" print trace
		assert_contains "$output" 'hello:greeting(i=1, name="tracer", length=6)'
		assert_contains "$output" 'libc:malloc('
		assert_equal "$(stat -c %U "$work/trace")" "$user"
		# The probe follows a process even where it may not sample it.
		run -0 "${as[@]}" "$1" record -o outside -e @cpu -- "$2"
		assert_lacks "$output" lttctf-probe
	done
}

# What `make uninstall` left below a folder: any file, and any folder that is named for lttctf.
leftovers_in() {
	find "$1" -mindepth 1 \( ! -type d -o -name '*lttctf*' \)
}
