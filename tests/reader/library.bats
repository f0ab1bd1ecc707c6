#!/usr/bin/env bats
# The reader's library, as a user links it.
# shellcheck disable=SC2154 # bats sets $stderr.

load reader

# build_example COMPILER OPTION...: $EDIT is a script for sed that changes it first.
build_example() {
	awk '/^```/ { inside = $0 == "```c"; next } inside' "$SOURCE/doc/reference/reader-api.md" |
		sed "${EDIT:-}" >example.c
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

@test "it reads CTF 2, also beside CTF 1.8, with the kinds of value that the manual gives" {
	record --ctf 2 -e @memory -- "$HERE_BUILT/programs/allocate"
	lttctf convert trace -o old
	mv old trace
	build_example cc
	assert_equal "$(./example trace | grep -c 'allocate asked for 1234 bytes')" 2

	local bits='"length":8,"byte-order":"little-endian"' members
	members=$(printf '{"name":"%s","field-class":{%s}},' \
		on "\"type\":\"fixed-length-boolean\",$bits" \
		map "\"type\":\"fixed-length-bit-map\",$bits,\"flags\":{\"A\":[[0,0]],\"B\":[[1,1]]}" \
		blob '"type":"static-length-blob","length":2' \
		maybe '"type":"optional","selector-field-location":{"path":["on"]},
			"field-class":{"type":"null-terminated-string","encoding":"utf-16le"}')
	mkdir kinds
	printf '\x1e%s\n' '{"type":"preamble","version":2}' '{"type":"data-stream-class"}' \
		"{\"type\":\"event-record-class\",\"payload-field-class\":
			{\"type\":\"structure\",\"member-classes\":[${members%,}]}}" >kinds/metadata
	printf '\x05\x02\x07\x08h\0i\0\0\0''\0\x03\x09\x0a' >kinds/stream
	cat >kinds.c <<-'END'
		#include <lttctf/reader.h>
		#include <stdio.h>
		#define FIELD(name) lttctf_item_field(item, name)
		int main(void)
		{
			struct lttctf_reader *reader = lttctf_reader_new();
			const struct lttctf_item *item;
			size_t length;

			lttctf_reader_add(reader, "kinds");
			while ((item = lttctf_reader_next(reader))) {
				const char *text = lttctf_value_text(FIELD("maybe"), &length);

				printf("%d %s %d %d [%.*s];", (int)lttctf_value_unsigned(FIELD("on")),
				       lttctf_value_label(FIELD("map")),
				       (int)lttctf_value_unsigned(lttctf_value_at(FIELD("blob"), 1)),
				       lttctf_value_kind_of(FIELD("maybe")) == LTTCTF_VALUE_NONE,
				       (int)length, text ? text : "");
			}
		}
	END
	cc -Werror -I"$SOURCE/include" kinds.c -o example -L"$BUILD/.libs" -Wl,-rpath,"$BUILD/.libs" -llttctf-reader
	assert_equal "$(./example)" '1 B 8 0 [hi];0 A 10 1 [];'
}

@test "a filter means the same where the program writes a decimal comma" {
	localedef -i de_DE -f ISO-8859-1 ./comma || skip 'locales is not installed'
	printf 'packet s 1\n1 libc:malloc size=1000\n2 libc:malloc size=1001\n' | scripted trace
	EDIT='s/size > 1000/&.5/; s/if (lttctf_reader_add/if (!setlocale(LC_ALL, "comma") || lttctf_reader_add/' \
		build_example cc -include locale.h
	run -0 env LOCPATH="$PWD" ./example trace
	assert_equal "$output" '? asked for 1001 bytes'
}

@test "a key file that is refused leaves the earlier key in force" {
	printf 'packet s 1\n1 libc:malloc size=1001\n' | scripted plain
	printf '%064d\n' 1 >key
	lttctf convert plain -o trace --key-file key
	EDIT='s/if (lttctf_reader_add/lttctf_reader_set_key_file(reader, "key"); lttctf_reader_set_key_file(reader, "none"); &/' \
		build_example cc
	run -0 ./example trace
	assert_equal "$output" '? asked for 1001 bytes'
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
