#!/usr/bin/env bats
# lttctf list BINARY.
# shellcheck disable=SC2154 # bats sets $stderr.

load tracepoint

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	use gcc c11
	compile types.o types.c -O1 -c "-fmacro-prefix-map=$INPUTS/="
	gcc -s -o types types.o "${SHARED_RUNTIME[@]}"
}

list() {
	run "-$1" --separate-stderr "$LTTCTF" list "${@:2}"
}

@test "a stripped program and an object file show their events, fields, types and source lines" {
	for file in types types.o; do
		list 0 "$BATS_FILE_TMPDIR/$file"
		diff -u "$INPUTS/types.listed" <(grep -v '^ ' <<<"$output")
		assert_equal "$(grep -A1 '^t:warning ' <<<"$output" | tail -n 1)" \
			"    types.c:$(grep -n 't, warning' "$INPUTS/types.c" | cut -d : -f 1)"
	done
}

@test "--json gives the same as one object" {
	need_command jq
	list 0 --json "$BATS_FILE_TMPDIR/types"
	assert_equal "$(jq -r '.events[].name' <<<"$output")" "$(cut -d ' ' -f 1 "$INPUTS/types.listed")"
	jq -c '.events[] | {level} + .sources[], (.. | objects | select(.type))' <<<"$output" >parts
	for part in '{"name":"hex","type":"uint32","style":"hex"}' \
		'{"name":"minus","type":"bits","element":"int32","width":3}' \
		'{"name":"reals","type":"array","element":"double","length":2}' \
		'{"name":"words","type":"sequence","element":"string"}' \
		'{"name":"s","type":"struct","fields":[{"name":"x","type":"int32"}]}' \
		'{"name":"not found","low":400,"high":499}' '{"level":"WARNING","file":"types.c","line":'; do
		assert_contains "$(<parts)" "$part"
	done
}

@test "every place of an event is shown, whatever its file is called" {
	local name=$'100% {a|b} "c" \\ $d\e[2J.c'

	printf '%s\n' '#include <lttctf/tracepoint.h>' 'void f(void) { TRACEPOINT(t, twice);' \
		'TRACEPOINT(t, twice); }' >"$name"
	for compiler in gcc clang; do
		need_command $compiler
		$compiler "-I$SOURCE/include" -c "$name" -o object
		list 0 object
		assert_equal "${#lines[@]} ${lines[0]}" '3 t:twice'
		assert_contains "${lines[1]}" '100% {a|b} '
		assert_contains "${lines[2]}" '[2J.c:3'
		assert_lacks "$output" $'\e'
	done
}

@test "a file with no tracepoints says so" {
	list 0 --json "$LTTCTF"
	assert_contains "$output" '"events":[],'
	assert_contains "$stderr" 'has no tracepoints'
}

@test "what is missing, no ELF file or cut short is refused with its cause" {
	list 1 absent
	assert_contains "$stderr" 'cannot open absent: No such file'
	mkfifo pipe
	for file in "$INPUTS/types.c" . pipe; do
		list 1 "$file"
		assert_contains "$stderr" 'is not an ELF file'
	done
	head -c 5000 "$BATS_FILE_TMPDIR/types" >short
	list 1 short
	assert_contains "$stderr" 'cut short'
	list 2 one two
	list 2 --jsn one
}

@test "a descriptor of a later version is left out, visibly" {
	objcopy --dump-section lttctf_events=section "$BATS_FILE_TMPDIR/types" copy
	printf '\x09' | dd of=section bs=1 seek=2 conv=notrunc status=none
	objcopy --update-section lttctf_events=section copy
	list 1 copy
	assert_contains "$stderr" 'a later lttctf'
	assert_equal "$(grep -vc '^ ' <<<"$output")" $(($(wc -l <"$INPUTS/types.listed") - 1))
}
