#!/usr/bin/env bats
# Call stacks, with libunwind as the reference.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets $output, and jq has variables of its own.

load shim

build() {
	need_library libunwind.so
	compile program stacks.c "$@" -lunwind
}

need_x86_64() {
	[[ $(uname -m) == x86_64 ]] || skip "the program is written for x86-64"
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

@test "stacks agree with libunwind through frames that are kept in rbx" {
	need_x86_64
	build -O2
	assert_agrees_with_libunwind 1 rbx_frames --stacks
}

@test "a stack passes through the loader's lazy binding" {
	echo 'void *malloc(unsigned long); static void real(void) {}
		static void *choose(void) { malloc(4242); return real; }
		void chosen(void) __attribute__((ifunc("choose")));' |
		cc -shared -fPIC -Wl,-z,now -w -x c - -o libchosen.so
	echo 'void chosen(void); int main(void) { chosen(); }' |
		cc -x c - -o program -Wl,-z,lazy -L. -lchosen "-Wl,-rpath,$PWD"
	record -e libc:malloc --stacks -- ./program
	assert_matches "$("$LTTCTF" print trace --filter 'size == 4242')" ' at choose < .* < main$'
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
	need_x86_64
	build -O2
	record -e libc:malloc --stacks -- ./program freed_neighbour
	read_stacks
	assert_equal "$(jq -c '[.truncated, (.frames | length)]' stacks)" $'[true,2]\n[true,2]'
}

@test "a wrong rule that leads into a page which has since gone ends the stack, cached or not" {
	need_x86_64
	compile program wrong-rules.c -O2
	for scenario in freed_stack freed_below_thread guard_on_own_stack; do
		record -e libc:malloc --stacks -- ./program "$scenario"
		read_stacks
		assert_equal "$(jq .truncated stacks | xargs)" 'false false true true'
	done
}

@test "a corrupt frame pointer does not crash the program, wherever it points" {
	need_x86_64
	compile program wrong-rules.c -O2
	record -e libc:malloc --stacks -- ./program wild_pointers
	assert_marks 256
}

@test "a wrong byte anywhere in a module's unwind tables does not crash the program" {
	need_x86_64
	echo 'void call(void (*function)(void)) { function(); }' | cc -shared -fPIC -x c - -o libplugin.so
	compile program wrong-rules.c -O2
	record -e libc:malloc --stacks --filter 'size == 4242' -- ./program damaged_tables
	read_stacks
	assert_equal "$(wc -l <stacks) $(jq .truncated stacks | sort -u | xargs)" '600 false true'
}

@test "a thread asks the kernel about each page of its own stack only once" {
	need_command strace
	strace -o /dev/null true || skip "strace does not work here"
	build -O2
	record -e libc:malloc --stacks -- strace -f -o calls -e futex ./program often
	assert_equal "$("$LTTCTF" print trace --filter 'size == 4242' | grep -c ' at .*mark_often')" 2000
	probes=$(grep -c FUTEX_CMP_REQUEUE calls)
	((probes > 0 && probes < 200)) || fail "there were $probes checks for 2,000 stacks"
}

# assert_stack_use ROW [OPTION]...: no call needs more stack than that row of the manual gives.
assert_stack_use() {
	local limit

	limit=$(grep -F "| $1 |" "$SOURCE/doc/reference/limits.md" | awk -F '|' '{ print $3 * 1024 }')
	record "${@:2}" -- ./program
	assert_equal "${#lines[@]}" 13
	assert_equal "$(awk -v limit="$limit" '$1 > limit + 0' <<<"$output")" ''
}

@test "a traced call needs no more stack than the manual says" {
	need_x86_64
	grep -q '^CFLAGS = -g -O2$' "$BUILD/Makefile" || skip "the figures are for the default CFLAGS"
	compile program stack-use.c -O2 -Wl,-z,now
	assert_stack_use 'A libc call, with or without `--stacks`'
	assert_stack_use 'A libc call, with or without `--stacks`' --stacks
	assert_stack_use 'The same with a filter' --stacks --filter '$tid != 0'
	assert_stack_use 'A function that `--call` traces' --stacks \
		--call 'long write(int fd, void *data, long size)'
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
