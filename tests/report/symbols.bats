#!/usr/bin/env bats
# Names for addresses.
# shellcheck disable=SC2154 # bats sets $stderr.

load report

record_leak() {
	record --stacks -e @memory -- ./heap leak
}

assert_named() {
	report leaks trace "$@"
	assert_query '.leaks[1].stack | places | join(" ")' \
		"$(line heap.c xmalloc) $(line heap.c many) $(line heap.c main)"
	assert_query '[.leaks[1].stack[].function] + .warnings | join(" ")' 'xmalloc leak main'
}

assert_nameless() {
	report leaks trace "${@:2}"
	assert_query '[.leaks[1].stack[] | .function, .file] | unique | tojson' '[null]'
	assert_contains "$stderr" "/heap $1"
}

@test "functions and lines are right in every kind of build, through inlining too" {
	for flags in -no-pie '-O2 -fno-optimize-sibling-calls' '-gdwarf-4 -gz'; do
		# shellcheck disable=SC2086 # Several flags.
		compile heap heap.c $flags
		record_leak
		assert_named
	done
	need_command clang
	COMPILER=clang compile heap heap.c
	record_leak
	assert_named
}

@test "C++ names are demangled, in full in JSON and short in text" {
	compile shapes shapes.cpp
	report leaks --keep-trace trace -- ./shapes
	assert_query '.leaks[0].stack[-3:][] | "\(.function) \(place) \(.inlined)"' \
		"shapes::Grid<double>::cells(int) $(line shapes.cpp new) true
shapes::Grid<double>::grow(int) $(line shapes.cpp inlined) false
main $(line shapes.cpp grow) false"
	assert_query '.leaks[1] | at' "$(line shapes.cpp lambda)"
	run -0 "$LTTCTF" report leaks trace
	assert_contains "$output" "< shapes::Grid::cells $(line shapes.cpp new) < shapes::Grid::grow"
}

@test "two modules that were unloaded from one address each keep their own names" {
	compile loader loader.c
	compile first.so plugin.c -shared -fPIC
	compile other.so plugin.c -shared -fPIC -DNAME=other -DSIZE=42
	report leaks -- ./loader ./first.so first ./other.so other
	assert_rows '.leaks[] | select(at | startswith("plugin")) | "\(.bytes) \(.stack[0].function) \(at)"' \
		"41 first $(line plugin.c plugin)" "42 other $(line plugin.c plugin)"
}

@test "a binary that has changed or gone is said to have, and gives no names" {
	for flags in -Wl,--build-id -Wl,--build-id=none; do
		compile heap heap.c "$flags"
		record_leak
		assert_named
		mkdir -p old
		cp -p heap old/
		# Time stamps of files move in ticks of up to 10 ms, and the report above took longer.
		compile heap heap.c "$flags" -Dleak=lose -Dxmalloc=grab
		assert_nameless 'has changed since the trace was made'
		assert_named --symbols old
		rm heap
		assert_nameless 'cannot be read'
	done
}

@test "a stripped binary gives offsets, and names through its debug file by build id or by link" {
	compile heap heap.c
	id=$(readelf -n heap | awk '/Build ID/ { print $3 }')
	mkdir -p "debug/.build-id/${id:0:2}"
	objcopy --only-keep-debug heap "debug/.build-id/${id:0:2}/${id:2}.debug"
	cp debug/.build-id/*/*.debug lines.dbg
	objcopy --strip-all --add-gnu-debuglink=lines.dbg heap
	record_leak
	assert_named
	rm lines.dbg
	run -0 "$LTTCTF" report leaks trace
	assert_matches "$output" '500  heap\+0x[0-9a-f]+ < \+0x'
	assert_named --symbols debug
	rm heap
	assert_named --symbols debug
}

@test "--symbols takes a copy of another machine's tree, and passes over a wrong file" {
	compile heap heap.c
	record_leak
	mkdir -p wrong "root/$(pwd -P)"
	mv heap "root/$(pwd -P)"
	compile wrong/heap heap.c -O1
	mkfifo heap
	assert_nameless 'cannot be read' --symbols wrong
	assert_named --symbols wrong --symbols root
}

@test "print ends an event's line with its stack, and a span's with that of its beginning" {
	compile io io.c
	record --stacks -- ./io
	run -0 --separate-stderr "$LTTCTF" print trace --begin "$(time_of -e libc:sendfile)"
	assert_matches "$output" "ENOENT [^<]*<[^>]*> at files $(line io.c missing) < main io.c:[0-9]+"$'\n'
	assert_matches "$output" 'libc:execve[^<]*<unfinished> at hand_down io.c'
	# A fork is stamped before its stack is.
	assert_matches "$output" 'libc:fork\(stack=[0-9]+\) = [0-9]+ at hand_down io.c'
	mkdir elsewhere
	mv io elsewhere
	run -0 --separate-stderr "$LTTCTF" print trace -e libc:fork
	assert_contains "$output $stderr" ' at io+0x'
	assert_contains "$stderr" '/io cannot be read'
	assert_contains "$("$LTTCTF" print trace -e libc:fork --symbols elsewhere)" ' at hand_down'
}

@test "libdw and the C++ library are not loaded with the command" {
	assert_equal "$(ldd "$LTTCTF" | grep -cE 'libdw|libstdc')" 0
}

@test "the frame that a signal handler returns to is named as gdb names it" {
	[[ $(uname -m) == x86_64 ]] || skip "the program is written for x86-64"
	compile program callbacks.c -w
	CALL=malloc run -0 "$LTTCTF" report leaks -- ./program
	assert_contains "$output" '< <signal handler called>'
}
