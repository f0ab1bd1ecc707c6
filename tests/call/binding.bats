#!/usr/bin/env bats
# Which calls are caught, and that each still goes where it went.
# shellcheck disable=SC2154 # bats sets $stderr.

load call

compile_plugin() {
	compile_library "libnumber$1.so" plugin.c "-DNUMBER=$1"
	compile_library "plugin$1.so" plugin.c "-lnumber$1" "${@:2}"
}

@test "lazy, BIND_NOW, -fno-plt and fixed-address callers are all caught" {
	for flags in -Wl,-z,lazy -Wl,-z,now,-z,relro -fno-plt '-fno-pie -no-pie'; do
		# shellcheck disable=SC2086 # Split on purpose.
		with_sample adder.c $flags
		trace_calls "$ADD" ./program
		assert_contains "$output" $'one address\nadd in '
		assert_fields add_begin 'left = 1, right = 2' 'left = 3, right = 4'
		assert_fields add_end 'ret = 3' 'ret = 7'
	done
}

@test "a library with an old hash table and its symbols amid its code is caught" {
	compile_library libsample.so sample.c -Wl,--hash-style=sysv,-z,noseparate-code
	with_sample adder.c
	trace_calls "$ADD" ./program
	assert_fields add_end 'ret = 3' 'ret = 7'
}

@test "a call from a library's constructor is caught" {
	compile_library libsample.so sample.c -DCALLS_AT_LOAD
	with_sample adder.c
	trace_calls "$ADD" ./program
	assert_fields add_end 'ret = 42' 'ret = 3' 'ret = 7'
}

@test "plugins that each have a function of one name keep their own" {
	compile_plugin 1 -Wl,-z,lazy
	compile_plugin 2 -fno-plt
	compile host host.c
	trace_calls 'int number(void); int run(void)' ./host 2 ./plugin1.so ./plugin2.so
	assert_fields number_end 'ret = 1' 'ret = 2' 'ret = 1' 'ret = 2'
	assert_fields run_end 'ret = 101' 'ret = 102' 'ret = 101' 'ret = 102'
}

@test "each version of a symbol keeps its callers" {
	[[ $(uname -m) == x86_64 ]] || skip "the old version is x86-64's"
	compile program versions.c
	trace_calls 'char *realpath(const char *path, char *resolved)' ./program
	assert_equal "$output" $'refused\nallocated'
	assert_fields realpath_end 'ret = "(null)"' 'ret = "/"'
}

@test "a program that lacks the function cannot tell that it is wanted" {
	compile program prober.c
	trace_calls "$ADD" ./program
	assert_contains "$output" $'weak 0\ndlsym 0\nlibffi 0'
}

@test "tracing leaves no page both writable and executable, and none more writable" {
	local list="\$2 ~ /wx/ || \$6 ~ /libc\\.so/ && \$2 ~ /w/ { print \$2, \$3 }"

	trace_calls 'int fclose(FILE *stream)' awk "$list" /proc/self/maps
	assert_lacks "$stderr" 'never bound'
}

@test "Python's sqlite3 module is traced" {
	/usr/bin/python3 -c 'import sqlite3' || skip "Python's sqlite3 module is not installed"
	trace_calls 'int sqlite3_prepare_v2(void *db, const char *sql, int n, void *statement, void *tail)' \
		/usr/bin/python3 -c 'import sqlite3
print(sqlite3.connect(":memory:").execute("select 6 * 7").fetchall())'
	assert_equal "$(count 'sqlite3_prepare_v2_begin.* sql = "select 6 \* 7"')" 1
	assert_fields sqlite3_prepare_v2_end 'ret = 0'
}

@test "a function that the shim wraps gets one span, around the shim's events" {
	echo hello >file
	record -e libc:read --call 'ssize_t read(int fd, void *buf, size_t count)' -- head -c 3 file
	assert_equal "$output" hel
	read_trace
	assert_equal "$(grep -oE '(call|libc):read_[a-z]+' events | xargs)" \
		'call:read_begin libc:read_begin libc:read_end call:read_end'
}

@test "functions that the tracer and libffi use themselves can be traced" {
	local prototypes='void *memcpy(void *to, const void *from, size_t n)
		size_t strlen(const char *s); size_t strnlen(const char *s, size_t n)
		int strcmp(const char *, const char *); int *__errno_location(void)
		void *malloc(size_t size); void free(void *ptr); time_t time(time_t *t)
		int clock_gettime(clockid_t clock, struct timespec *now)
		unsigned long getauxval(unsigned long type)'

	LD_PRELOAD=libffi.so.8 trace_calls "$prototypes" \
		bash -c 'echo marker'
	(($(count 'strlen_begin.*"marker"') > 0))
	(($(count memcpy_begin) > 0))
	assert_equal "$(count memcpy_begin)" "$(count memcpy_end)"
}

@test "a process that may not make code runs untraced, and is reported" {
	compile no-exec-memory no-exec-memory.c
	./no-exec-memory true || skip "the kernel cannot forbid new code"
	with_sample adder.c
	trace_calls "$ADD" ./no-exec-memory ./program
	assert_contains "$stderr" 'could not trace add: a process was refused memory'
}

@test "a process that cannot load libffi runs untraced, and is reported" {
	with_sample adder.c
	echo 'not a library' >libffi.so.8
	trace_calls "$ADD" env "LD_LIBRARY_PATH=$PWD" ./program
	assert_contains "$stderr" 'could not trace add: a process could not load libffi.so.8'
}

@test "a process that starts after the recording has gone runs in silence" {
	with_sample adder.c
	record --call "$ADD" -- sh -c 'export -p >environment'
	run -0 sh -c '. ./environment; ./program'
	assert_equal "$output" "$(./program)"
}
