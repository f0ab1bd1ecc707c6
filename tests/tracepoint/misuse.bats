#!/usr/bin/env bats
# What must not compile, and how briefly the compiler says why.

load tracepoint

write_source() {
	printf '%s\n' '#include <lttctf/tracepoint.h>' 'struct pair { int a, b; };' \
		'#define TWO n, n' \
		'void f(int n, long double wide, struct pair pair, int *list, char (*rows)[4]) {' \
		"$1" '}' >source.c
}

# refused STATEMENTS CAUSE [ERRORS]: each compiler gives one error, which matches CAUSE.
refused() {
	local choice

	write_source "$1"
	for choice in 'gcc c11' 'clang c11' 'gcc c++11' 'clang c++11'; do
		# shellcheck disable=SC2086 # two words
		use $choice
		run ! "${COMPILER[@]}" "-I$SOURCE/include" -Werror=format -fsyntax-only source.c
		(($(grep -c 'error: ' <<<"$output") <= ${3:-1})) || fail "$choice: $output"
		assert_matches "$(grep -m 1 'error: ' <<<"$output")" "$2"
		((${#lines[@]} <= 45)) || fail "$choice says too much: $output"
	done
}

fields() {
	seq -f ', (f%g, n)' "$1" | tr -d '\n'
}

@test "an unsupported type is refused by the field's name" {
	refused 'TRACEPOINT(t, e, n, pair);' 'field pair must be an integer of up to 64 bits, a float'
	refused 'TRACEPOINT(t, e, LTTCTF_STRUCT(s, wide));' 'field wide must be'
	refused 'TRACEPOINT(t, e, (big, (__int128)n));' 'field big must be'
}

@test "a wrapper converts nothing" {
	refused 'TRACEPOINT(t, e, LTTCTF_HEX(h, 1.5));' 'field h must be an integer'
	refused 'TRACEPOINT(t, e, LTTCTF_NET(h, list));' 'field h must be an integer'
	refused 'TRACEPOINT(t, e, LTTCTF_SEQUENCE(s, list, 1.5));' 'needs an integer for its length'
	refused 'TRACEPOINT(t, e, LTTCTF_SEQUENCE(s, &pair, 1));' 'field s needs a pointer to integers'
	refused 'TRACEPOINT(t, e, LTTCTF_ARRAY(s, rows, 1));' 'field s needs a pointer to integers'
	refused 'TRACEPOINT(t, e, LTTCTF_TEXT(s, list, 1));' 'field s needs a pointer to bytes'
	refused 'TRACEPOINT(t, e, LTTCTF_VARIANT(v, 0.5, n));' 'needs an integer to choose'
}

@test "a key must be an integer or a pointer, and a counter a number" {
	refused 'TRACEPOINT_BEGIN(t, e, 1.5);' 'a key must be an integer'
	refused 'TRACEPOINT_END(t, e, pair, n);' 'a key must be an integer'
	refused 'TRACEPOINT_BEGIN(t, e);' 'give a key after the name'
	refused 'TRACEPOINT_END(t, e);' 'give a key after the name'
	refused 'TRACEPOINT_STAGE(t, e);' 'give a key after the name'
	refused 'TRACEPOINT_COUNTER(t, e, list);' 'a counter must be an integer'
}

@test "a repeated field name is refused" {
	refused 'TRACEPOINT(t, e, n, LTTCTF_HEX(n, 1));' '(redefinition|conflicting|multiple).*lttctf_field_named_n'
	refused 'TRACEPOINT(t, e, LTTCTF_STRUCT(s, n, (n, 1)));' '(redefinition|conflicting|multiple).*lttctf_field_named_n'
}

@test "too many fields or labels are refused" {
	refused "TRACEPOINT(t, e $(fields 33));" 'at most 32 fields'
	refused "TRACEPOINT(t, e $(fields 200));" 'at most 32 fields'
	refused "TRACEPOINT(t, e, LTTCTF_STRUCT(s $(fields 32)));" 'at most 32 fields'
	refused "TRACEPOINT(t, e, LTTCTF_ENUM(s, n $(seq -f ',%g' 129 | tr -d '\n')));" \
		'field s has more than 128 labels'
}

@test "a macro that stands for two fields is refused rather than cut to one" {
	write_source 'TRACEPOINT(t, e, TWO);'
	run ! gcc "-I$SOURCE/include" -fsyntax-only source.c
	assert_contains "$(grep -m 1 'error: ' <<<"$output")" 'a macro may stand for one field only'
}

@test "a width, a length or a label out of range is refused" {
	refused 'TRACEPOINT(t, e, LTTCTF_BITS(b, n, 65));' 'field b must be 1 to 64 bits wide'
	refused 'TRACEPOINT(t, e, LTTCTF_ARRAY(a, list, 0));' 'field a must have a constant length'
	refused 'TRACEPOINT(t, e, LTTCTF_ENUM(s, n));' 'field s needs at least one label'
	refused 'TRACEPOINT(t, e, LTTCTF_ENUM(s, n, (up, 2, 1)));' 'label up must run from low to high'
	refused 'TRACEPOINT(t, e, LTTCTF_ENUM(s, (char)n, (big, 256)));' 'label big must run'
	refused 'TRACEPOINT(t, e, LTTCTF_ENUM(s, n, ("up", 1)));' 'without quotes'
	refused 'TRACEPOINT(t, e, LTTCTF_STRUCT(s));' 'field s must hold at least one field'
}

@test "an expression without a name is refused" {
	refused 'TRACEPOINT(t, e, pair.a);' 'pair.a is not a variable, so write it as .name, pair.a.' 3
}

# The preprocessor objects first, since no identifier can be made from these.
@test "an expression that starts with an operator or a quote is told how to get a name" {
	local choice field

	for choice in 'gcc c11' 'clang c++11'; do
		# shellcheck disable=SC2086 # two words
		use $choice
		for field in '*list' '&n' '-n' '!n' 'n+1' '"text"'; do
			write_source "TRACEPOINT(t, e, $field);"
			run ! "${COMPILER[@]}" "-I$SOURCE/include" -fsyntax-only source.c
			assert_contains "${output//\\/}" "field $field is not a variable, so write it as (name, $field)"
		done
	done
}

@test "the format of TRACEPOINT_PRINTF is checked" {
	refused 'TRACEPOINT_PRINTF("%s", n);' 'format'
}

@test "a jump past the beginning of a span is refused" {
	refused 'if (n) goto out; TRACEPOINT_SPAN(t, e); out:;' 'jump'
}
