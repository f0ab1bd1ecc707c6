#!/usr/bin/env bats
# The file $TARBALL, in roots that have no more than a shell. scripts/test-systems runs this.
# shellcheck disable=SC2016,SC2154 # The root's shell has variables too, and bats sets $output.

load ../helpers

cat_of_marks='lttctf record -o trace --stacks --compress zstd --checksum sha1 -- cat marks'

# inside RELEASE SCRIPT
inside() {
	run -0 --separate-stderr "$SOURCE/scripts/in-debian" "$1" bare \
		sh -ec "PATH=\$PWD/moved/bin:\$PATH; $2"
}

assert_works_in() {
	mkdir moved
	tar --extract --file "$TARBALL" --directory moved --strip-components=1
	printf '%0700d' 0 >marks

	inside "$1" "$cat_of_marks >/dev/null; lttctf report files trace; lttctf export trace -o page.html"
	assert_matches "$output" ' 700 B [^'$'\n'']*/marks'
	assert_contains "$(cat page.html)" 'd3js.org'
	grep -q /marks page.html

	inside "$1" 'sleep 60 >/dev/null 2>&1 & trap "kill $!" EXIT
		until [ "$(cat /proc/$!/comm)" = sleep ]; do :; done
		lttctf report why -p $! --duration 500ms'
	assert_matches "$output" 'in (\w*nanosleep|restart_syscall), at .*sleep\+0x'

	# These have the program itself load libffi and Zydis.
	inside "$1" 'lttctf record -o calls --call "int getpagesize(void)" -- cat marks >/dev/null
		lttctf record -o system -e @syscalls --syscalls-by rewrite -- cat marks >/dev/null
		lttctf print calls; lttctf print system'
	assert_contains "$output" call:getpagesize
	assert_matches "$output" 'syscall:(read|copy_file_range)'
}

@test "in a bare Debian 12, the tarball records, explains a running process and makes the page" {
	assert_works_in bookworm
}

@test "in a bare Debian 13, the tarball records, explains a running process and makes the page" {
	assert_works_in trixie
}

@test "nothing in the tarball needs a glibc after 2.28, or a library that is neither there nor glibc's" {
	local files

	tar --extract --file "$TARBALL" --strip-components=1
	files=(bin/* lib/*.so lib/lttctf/*)
	objdump -p "${files[@]}" >headers
	assert_equal "$(nm -Du "${files[@]}" | grep -oE 'GLIBC_2\.[0-9]+' | sort -V | tail -n 1)" GLIBC_2.28
	assert_equal "$(awk '$1 == "NEEDED" { print $2 }' headers | sort -u | grep -vxFf <(ls lib/lttctf) |
		grep -vE '^(lib(c|m|dl|pthread|rt|util)|ld-linux-x86-64)\.so')" ''
}
