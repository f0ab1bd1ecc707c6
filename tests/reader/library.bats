#!/usr/bin/env bats
# The reader's library, as a user links it.
# shellcheck disable=SC2154 # bats sets $stderr.

load reader

# build_example COMPILER OPTION...
build_example() {
	awk '/^```/ { inside = $0 == "```c"; next } inside' "$SOURCE/doc/reader-api.md" >example.c
	"$@" -Wall -Wextra -Werror -pedantic -I"$SOURCE/include" example.c -o example \
		-L"$BUILD/.libs" -Wl,-rpath,"$BUILD/.libs" -llttctf-reader
}

@test "the manual's example reads a recorded trace, as C and as C++" {
	record -e @memory -- "$HERE_BUILT/programs/allocate"
	build_example cc -std=c99
	run -0 ./example trace
	assert_contains "$output" 'allocate asked for 1234 bytes'
	build_example c++ -std=c++11 -x c++
	run -0 ./example trace
	assert_contains "$output" 'allocate asked for 1234 bytes'
}

@test "all public headers can be included together" {
	printf '#include <lttctf/%s.h>\n' reader lttctf tracepoint abi >all.c
	cc -Wall -Wextra -Werror -fsyntax-only -I"$SOURCE/include" all.c
	c++ -Wall -Wextra -Werror -fsyntax-only -I"$SOURCE/include" -x c++ all.c
}

@test "it exports what its header declares and no more, and needs no runtime" {
	diff <(nm -D --defined-only "$BUILD/.libs/liblttctf-reader.so" | awk '$2 != "A" { print $3 }' | sort) \
		<(grep -oE 'lttctf_[a-z_]+\(' "$SOURCE/include/lttctf/reader.h" | sed 's/(/@@LTTCTF_READER_1/' | sort -u)
	assert_lacks "$(ldd "$BUILD/.libs/liblttctf-reader.so")" liblttctf
}
