#!/usr/bin/env bats
# How record takes --call, and what it says about it.
# shellcheck disable=SC2154 # bats sets $stderr.

load call

# assert_refused VALUE MESSAGE
assert_refused() {
	record_status 125 --call "$1" -- touch started
	assert_contains "$stderr" "$2"
	[[ ! -e started && ! -e trace ]]
}

@test "a bad prototype is refused with its place, before anything starts" {
	assert_refused 'int printf(const char *format, ...)' '--call #1:1:32: printf is variadic'
	printf '// Time.\r\n\r\nint good(void);\r\nint bad(int a,\r\n  instant when);\r\n' >list.h
	assert_refused @list.h 'list.h:5:3: the type "instant" is unknown'
}

@test "a file that cannot serve is refused" {
	assert_refused @missing.h 'cannot read missing.h: No such file'
	assert_refused @. 'cannot read .: Is a directory'
	assert_refused @ 'lacks a file name'
	echo "$ADD" | iconv -t UTF-16 >wide.h
	assert_refused @wide.h 'save it as UTF-8'
	head -c 1048577 /dev/zero | tr '\0' ' ' >large.h
	assert_refused @large.h 'larger than the limit of 1 MiB'
	echo '/* nothing */' >empty.h
	assert_refused @empty.h 'was given no function'
}

@test "a prototype's bytes cannot act on the terminal" {
	assert_refused $'int f(\e)' 'before "\x1b"'
}

@test "calls are recorded beside what -e chooses, unless it excludes them" {
	with_sample adder.c
	record -e libc:malloc --call "$ADD" -- ./program
	read_trace
	assert_equal "$(count call:add_)" 4
	record -e '!libc:free' --call "$ADD" -- ./program
	read_trace
	assert_equal "$(count call:add_)" 4
	(($(count libc:malloc) > 0))
	record -e 'libc:malloc,!call:add' --call "$ADD" -- ./program
	read_trace
	assert_equal "$(count call:add_)" 0
}

@test "functions that never bound or were never called are named at the end" {
	with_sample adder.c
	record --call "$ADD" --call 'int ad(int)' --call 'float halve(float)' -- sh -c './program; true'
	assert_contains "$stderr" '--call never bound ad: '
	assert_contains "$stderr" '--call saw no call of halve: '
	assert_lacks "$stderr" ' add'
	record -e libc:malloc --call 'int ad(int)' -- ./program
	assert_lacks "$stderr" 'call:*'
}

@test "the most functions that are allowed can all be traced" {
	seq -f 'int f%g(void)' 4096 >list.h
	sed 's/$/ { return 1; }/' list.h >many.c
	{
		sed 's/$/;/' list.h
		echo "int main(void) { return 4096 $(seq -f '- f%g()' 4096); }"
	} >main.c
	cc -shared -fPIC -o libmany.so many.c &
	cc -c main.c
	wait "$!"
	cc -o program main.o "$PWD/libmany.so"
	trace_calls @list.h ./program
	assert_equal "$(count '_end.*ret = 1 ')" 4096
	echo 'int another(void)' >>list.h
	rm -r trace
	assert_refused @list.h 'list.h:4097:5: there are more functions than the limit of 4096'
}
