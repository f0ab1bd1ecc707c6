#!/usr/bin/env bats
# Call stacks, with libunwind as the reference.
# shellcheck disable=SC2154,SC2016 # bats sets $output, and jq has variables of its own.

load shim

build() {
	need_library libunwind.so
	compile program stacks.c "$@" -lunwind
}

# Writes the stack of each mark to ./stacks, as { truncated, frames }.
read_stacks() {
	read_trace
	read_json
	jq -cs '(map(select(.name == "lttctf:stack") | { key: "\(.pid) \(.fields.id)", value: .fields })
		| from_entries) as $stacks
		| .[] | select(.fields.size == 4242 or .name == "app:here")
		| $stacks["\(.pid) \(.fields.stack // .context.stack)"] | .truncated |= . == 1' json >stacks
}

# The first two frames are mark() and probe(), or just probe() where the one is inlined.
assert_agrees_with_libunwind() {
	local skipped=$1

	record -e libc:malloc "${@:3}" -- ./program "$2"
	read_stacks
	assert_equal "$(jq -r ".frames[$skipped:] | map(\"\\(.) \") | add" stacks)" "$output"
	assert_equal "$(jq .truncated stacks | sort -u)" false
}

@test "stacks agree with libunwind through alloca, realignment, libc and threads" {
	build -O0
	assert_agrees_with_libunwind 2 shapes --stacks
	build -O2 -fomit-frame-pointer
	assert_agrees_with_libunwind 1 shapes --stacks
	build -O2 -no-pie -fno-omit-frame-pointer
	assert_agrees_with_libunwind 1 shapes --stacks
}

@test "stacks agree with libunwind through signal handlers, on either stack" {
	build -O2
	assert_agrees_with_libunwind 1 signals --stacks
}

@test "stacks that come again, at the same depth as others, are told apart" {
	build -O2 -fomit-frame-pointer
	assert_agrees_with_libunwind 1 twins --stacks
	build -O2 -fno-omit-frame-pointer
	assert_agrees_with_libunwind 1 twins --stacks
}

@test "a stack is cut at 128 frames, or the depth given, and only then marked" {
	local whole

	build -O2
	assert_agrees_with_libunwind 1 deep --stack-depth 1024
	whole=$(jq '.frames | length' stacks)
	assert_agrees_with_libunwind 1 deep --stack-depth "$whole"
	record -e libc:malloc --stack-depth $((whole - 1)) -- ./program deep
	read_stacks
	assert_equal "$(jq -c '[.truncated, (.frames | length)]' stacks)" "[true,$((whole - 1))]"
	record -e libc:malloc --stacks -- ./program deep
	read_stacks
	assert_equal "$(jq -r '.truncated, .frames[1:][]' stacks | xargs)" \
		"true $(cut -d ' ' -f 1-127 <<<"$output")"
}

@test "each distinct stack is stored once" {
	build -O2
	record -e libc:malloc --stack-depth 1024 -- ./program repeated
	read_stacks
	assert_equal "$(wc -l <stacks) $(jq .id stacks | sort -u | wc -l)" '1200 600'
	assert_equal "$(jq -c 'select(.name == "lttctf:stack").fields.frames' json | sort | uniq -d)" ''
}

@test "a flight recorder that has wrapped keeps its stacks and module map" {
	compile program survivors.c
	record --flight --buffer-size 16K --stacks -- ./program errno_kept
	read_json
	(($(closing_count overwritten) > 0))
	jq -es 'map(select(.name == "lttctf:stack").fields.id) as $stored
		| map(.fields.stack // empty) | length > 100 and (. - $stored == [])' json
	grep -q 'module_load.*/libc\.so\.6' json
}

@test "a forked child stores again the stacks that its parent has" {
	build -O2
	assert_agrees_with_libunwind 1 family --stacks
}

@test "a walk ends safely at the bottom of a coroutine's stack" {
	build -O2
	record -e libc:malloc --stacks -- ./program coroutine
	read_stacks
	assert_equal "$(jq '.frames | length' stacks)" 2
}

@test "a walk does not run off a coroutine's stack into one that has been freed" {
	[[ $(uname -m) == x86_64 ]] || skip "the switch of stacks is written for x86-64"
	build -O2
	record -e libc:malloc --stacks -- ./program freed_neighbour
	read_stacks
	assert_equal "$(jq -c '[.truncated, (.frames | length)]' stacks)" $'[true,2]\n[true,2]'
}

@test "code with no unwind tables ends the stack, which is marked" {
	compile program survivors.c -fno-asynchronous-unwind-tables -fno-unwind-tables
	record -e libc:malloc --stacks -- ./program once
	read_stacks
	assert_equal "$(jq -c '[.truncated, (.frames | length)]' stacks)" '[true,1]'
}

@test "the stacks of a library's constructor and destructor are whole" {
	compile libplugin.so plugin.c -shared -fPIC
	compile program survivors.c -Wl,--no-as-needed "$PWD/libplugin.so"
	record -e libc:malloc --stacks -- ./program once
	read_stacks
	assert_equal "$(jq .truncated stacks | xargs)" 'false false false'
}

@test "a tracepoint's stack starts in the function that holds it" {
	compile program tracepoint.c -no-pie "-I$SOURCE/include" "-L$BUILD/.libs" \
		"-Wl,-rpath,$BUILD/.libs" -llttctf
	record -e 'app:*' --stacks -- ./program
	read_stacks
	assert_equal "$(addr2line -fe program "$(printf %x "$(jq '.frames[0]' stacks)")" | head -n 1)" main
}
