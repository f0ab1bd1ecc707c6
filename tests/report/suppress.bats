#!/usr/bin/env bats
# report leaks --suppress. Each leak of the program has a power of two as its size.
# shellcheck disable=SC2016,SC2154 # A pattern may end in a dollar, and bats sets $stderr.

load report

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	compile program suppressed.cpp
}

setup() {
	enter_test_folder
	cp "$BATS_FILE_TMPDIR/program" .
}

keep_trace() {
	report leaks --keep-trace trace -- ./program
	assert_query .totals.bytes 127
}

# entry LINE...
entry() {
	printf '%s\n' '{' 'a name' Memcheck:Leak "$@" '}'
}

assert_suppressed() {
	report leaks trace --suppress file
	assert_equal "$(<file): $(query '"\(.totals.suppressed_bytes) \(.totals.bytes)"')" "$(<file): $1 $((127 - $1))"
}

# Each row has the bytes that it suppresses, and the lines of an entry.
valgrind_rows() {
	cat <<-EOF
		1 fun:_Znam fun:_ZN4shop4Cart4fillEi
		1 fun:_Zna? fun:_ZN4shop*
		0 fun:malloc fun:_ZN4shop*
		2 fun:malloc src:$(line suppressed.cpp malloc)
		0 fun:malloc src:suppressed.cpp:1
		4 fun:calloc ... fun:main
		0 fun:malloc fun:by_calloc
		0 fun:by_malloc
		8 fun:malloc obj:*/libc.so.6 obj:*/program fun:main
		16 fun:malloc fun:inlined fun:outer
		20 ... fun:outer
		32 fun:*alloc ... fun:start_thread
		14 fun:* ... fun:by_*
		64 match-leak-kinds:reachable ... obj:*/program
		63 match-leak-kinds:definite,possible ... obj:*/program
	EOF
}

sanitizer_rows() {
	cat <<-'EOF'
		1 shop::Cart::fill(int)
		1 ^shop*fill
		0 ^Cart
		6 by_*alloc$
		0 by_$
		8 strdup
		16 inlined
		20 ^outer$
		32 realloc
	EOF
}

@test "valgrind's entries match by function, object, line, wildcard and kind" {
	keep_trace
	set -f
	while read -r bytes lines; do
		# shellcheck disable=SC2086 # Each word is a line.
		entry $lines >file
		(set +f && assert_suppressed "$bytes")
	done < <(valgrind_rows)
}

@test "valgrind suppresses the same bytes, and the entries that it writes leave nothing" {
	local name

	need_command valgrind
	keep_trace
	{
		entry fun:_Zna? 'fun:_ZN4shop*'
		entry fun:malloc fun:by_calloc
		entry fun:malloc "src:$(line suppressed.cpp malloc)"
		entry fun:malloc 'obj:*/libc.so.6' 'obj:*/program' fun:main
		entry fun:malloc fun:inlined fun:outer
		entry 'fun:*alloc' ... fun:start_thread
		entry 'match-leak-kinds: definite' ... fun:reachable
	} >file
	run -0 valgrind --leak-check=full --show-leak-kinds=all --gen-suppressions=all --suppressions=file ./program
	assert_contains "$output" 'suppressed: 59 bytes in 5 blocks'
	grep -v '^==' <<<"$output" >generated
	assert_suppressed 59
	report leaks trace --suppress file --suppress generated
	assert_query '"\(.totals.suppressed_bytes) \(.totals.bytes)"' '127 0'
	for name in /usr/libexec/valgrind/*.supp /usr/lib/valgrind/*.supp; do
		[[ ! -e $name ]] || report leaks trace --suppress "$name"
	done
}

@test "LeakSanitizer's patterns suppress what they do under LeakSanitizer" {
	keep_trace
	compile sanitized suppressed.cpp -fsanitize=leak
	[[ $(./sanitized 2>&1) == *'detected memory leaks'* ]] || skip 'the sanitizer does not work here'
	while read -r bytes pattern; do
		echo "leak:$pattern" >file
		assert_suppressed "$bytes"
		LSAN_OPTIONS=suppressions=file:use_stacks=0:use_registers=0 run ./sanitized
		assert_contains "$output" "LeakSanitizer: $((63 - bytes)) byte(s) leaked"
	done < <(sanitizer_rows)
	for pattern in suppressed.cpp '/program$'; do
		echo "leak:$pattern" >file
		assert_suppressed 127
	done
}

@test "what a suppressed block leads to is left out, as under LeakSanitizer and valgrind" {
	cat >tree.c <<-'EOF'
		#include <stdlib.h>
		void *volatile latest;
		void **node(size_t size, void *next) { void **block = calloc(1, size); *block = next; return block; }
		void *leaf(void) { return node(16, NULL); }
		void *branch(void) { return node(32, leaf()); }
		void head(void *next) { latest = node(64, next); }
		void other(void) { latest = node(128, node(256, NULL)); }
		void clear(void) { volatile char room[65536] = ""; latest = NULL; }
		int main(void) { head(branch()); other(); clear(); }
	EOF
	cc -g tree.c -o tree
	report leaks --keep-trace trace -- ./tree
	# Each row has the bytes that stay lost, and an entry that only one block matches.
	while read -r bytes lines; do
		# shellcheck disable=SC2086 # Each word is a line.
		entry $lines >file
		report leaks trace --suppress file
		assert_query '"\(.totals.lost_bytes) \(.totals.suppressed_bytes) \(.suppressed[].bytes)"' \
			"$bytes $((496 - bytes)) $((496 - bytes))"
	done <<-'EOF'
		384 fun:calloc fun:node fun:head
		464 fun:calloc fun:node fun:branch
	EOF
	echo leak:head >file
	report leaks trace --suppress file
	assert_query .totals.lost_bytes 384
	cc -g -fsanitize=leak tree.c -o sanitized
	LSAN_OPTIONS=suppressions=file:use_stacks=0:use_registers=0 run ./sanitized
	[[ $output != *'detected memory leaks'* ]] || assert_contains "$output" 'LeakSanitizer: 384 byte(s) leaked'
}

@test "the report names each entry that was used, and the rest decides a gate" {
	keep_trace
	printf '\xef\xbb\xbf# known\r\n\r\n  Leak: by_ \r\nleak:unused\r\n' >first
	{
		printf '%s\n' '{' other Helgrind:Race fun:main '}' '{' param Memcheck:Param 'write(buf)' ... '}'
		entry ... fun:inlined
	} >second
	report leaks trace --suppress first --suppress second
	assert_query '.suppressed[] | [.bytes, .blocks, .place, .name] | @tsv' $'16\t1\tsecond:13\ta name\n14\t3\tfirst:3\tLeak: by_'
	assert_query .totals.lost_bytes 33
	run -3 "$LTTCTF" report leaks trace --suppress first --suppress second --fail-if 'lost_bytes > 0'
	assert_contains "$output" 'Left out: 30 B in 4 blocks that --suppress matched.'
	assert_matches "$output" '14 B +3 +first:3 +Leak: by_'
	echo leak:program >all
	run -0 "$LTTCTF" report leaks trace --suppress all --baseline trace --fail-if 'lost_bytes > 0 || change.bytes != 0'
}

@test "a line that cannot be read is named before the program runs" {
	while IFS='|' read -r text message; do
		# shellcheck disable=SC2059 # It has escapes.
		printf "$text" >file
		run -2 "$LTTCTF" report leaks --suppress file -- touch ran
		assert_contains "$output" "$message"
	done <<-'EOF'
		leak:a\nrace:b|file:2: cannot read "race:b"; expected leak:PATTERN
		leak:|file:1: cannot read "leak:"
		\n{\nn\nMemcheck:Leak\nfun:a\n|file:2: this { is never closed
		{\nMemcheck:Leak\nfun:a\n}|file:3: cannot read "fun:a"; expected a line such as Memcheck:Leak
		{\nn\nMemcheck:Leak\nfunc:a\n}|file:4: cannot read "func:a"
		{\nn\nMemcheck:Leak\nmatch-leak-kinds: lost\nfun:a\n}|file:4: cannot read "match-leak-kinds: lost"
		{\nn\nMemcheck:Leak\nsrc:a.c:x\n}|file:4: cannot read "src:a.c:x"
		{\nn\nMemcheck:Leak\n...\n}|file:5: cannot read "}"; expected a line with fun:
		{\nn\nMemcheck:Cond\nfun:a\n{\n|file:5: cannot read "{"; expected } before it
		l\0e\0|file has a zero byte
	EOF
	run -2 "$LTTCTF" report leaks --suppress absent -- touch ran
	assert_contains "$output" 'cannot read absent: No such file'
	run -2 "$LTTCTF" report leaks --suppress /dev/zero -- touch ran
	assert_contains "$output" 'is larger than 16'
	run -2 "$LTTCTF" report memory --suppress /dev/null -- touch ran
	[[ ! -e ran ]]
}
