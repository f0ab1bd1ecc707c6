#!/usr/bin/env bats
# The forms that debug data takes, and the places where it is kept.
# shellcheck disable=SC2154 # bats sets $stderr.

load report

WHOLE="inner $(line inlined.c inner) < outer $(line inlined.c outer) < main $(line inlined.c main)"

teardown() {
	[[ -z ${server:-} ]] || kill "$server"
	rm -rf "$TEST_RUNDIR"
}

build() {
	compile program inlined.c -O2 "$@"
}

record_leak() {
	record --stacks -e @memory -- ./program
}

build_id() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# Moves the debug data of ./program to ./lines.dbg. The arguments are more options for objcopy.
split_off() {
	objcopy --only-keep-debug program lines.dbg
	objcopy --strip-all "$@" program
}

# assert_frames FRAMES [OPTION]...
assert_frames() {
	report leaks trace "${@:2}"
	assert_query '.leaks[0].stack | map((.function // "?") + if .file then " " + place else "" end)
		| join(" < ")' "$1"
}

assert_whole() {
	assert_frames "$WHOLE" "$@"
	assert_query '.warnings | join("\n")' ''
}

# assert_warned TEXT [OPTION]...: in the last report, which was JSON, in its text form and by print.
assert_warned() {
	assert_query '.warnings | length' 1
	assert_contains "$(query '.warnings[0]')" "$1"
	assert_contains "$("$LTTCTF" report leaks trace "${@:2}" 2>&1)" "$1"
	assert_contains "$("$LTTCTF" print trace "${@:2}" 2>&1)" "$1"
}

# assert_found_at FILE PATH [OPTION]...: the frames are whole while the file is at that path.
assert_found_at() {
	mkdir -p "$(dirname "$2")"
	mv "$1" "$2"
	assert_whole "${@:3}"
	mv "$2" "$1"
}

@test "every frame of an optimised C++ program has the lines that llvm-symbolizer gives" {
	need_command llvm-symbolizer
	need_command clang++
	for compiler in c++ clang++; do
		for flags in -gdwarf-4 -gdwarf-5 '-gdwarf-4 -gsplit-dwarf' '-gdwarf-5 -gsplit-dwarf'; do
			# shellcheck disable=SC2086 # Several flags.
			"$compiler" -O2 $flags -c "$INPUTS/shapes.cpp"
			c++ -o program shapes.o
			record_leak
			report leaks trace
			query '.leaks[].stack[] | select(.module | endswith("/program"))
				| "\(.address) \(.inlined) \(.file):\(.line)"' >frames
			grep -q true frames
			assert_equal "$(cut -d ' ' -f 3 frames)" "$(awk '$2 == "false" { print $1 }' frames |
				llvm-symbolizer -e program --functions=none | sed -n 's/:[0-9]*$//p')"
		done
	done
}

@test "debug data of a function that the linker dropped names no live code" {
	need_command ld.lld
	for linker in bfd gold lld; do
		for flags in -gdwarf-4 -gdwarf-5 -gz -gsplit-dwarf; do
			build -DWITH_UNUSED -ffunction-sections -Wl,--gc-sections "-fuse-ld=$linker" "$flags"
			assert_lacks "$(nm program)" unused
			record_leak
			assert_whole
		done
	done
}

@test "split DWARF gives inlined frames, and a warning if its file is missing or from another build" {
	build -gsplit-dwarf
	record_leak
	assert_whole
	rm ./*.dwo
	assert_frames "outer $(line inlined.c inner) < main $(line inlined.c main)"
	assert_warned '.dwo, which is missing'
	mv program kept
	build -gsplit-dwarf -DWITH_UNUSED
	mv kept program
	assert_frames "outer $(line inlined.c inner) < main $(line inlined.c main)"
	assert_warned 'from another build'
}

@test "a debug link is followed to each place where gdb looks" {
	for flags in -Wl,--build-id -Wl,--build-id=none; do
		build "$flags"
		split_off --add-gnu-debuglink=lines.dbg
		mkdir -p root
		record_leak
		touch lines.dbg
		assert_whole
		assert_found_at lines.dbg .debug/lines.dbg
		assert_found_at lines.dbg root/lines.dbg --symbols root
		assert_found_at lines.dbg "root/$(pwd -P)/lines.dbg" --symbols root
		assert_found_at lines.dbg "root/usr/lib/debug/$(pwd -P)/lines.dbg" --symbols root
	done
}

@test "a debug link is followed from the target of a symbolic link, and from a copy" {
	mkdir real links
	build -shared -fPIC -Dmain=start
	split_off --add-gnu-debuglink=lines.dbg
	mv program lines.dbg real
	ln -s ../real/program links/libleak.so
	echo 'int start(int, char **); int main(void) { return start(1, 0); }' |
		cc -x c - -o program -Llinks -lleak "-Wl,-rpath,$PWD/links"
	record_leak
	assert_frames "${WHOLE/main/start} < main"
	mkdir -p copy/.debug
	mv real/program copy/libleak.so
	mv real/lines.dbg copy/.debug
	assert_frames "${WHOLE/main/start} < main" --symbols copy
}

@test "a linked debug file from another build is named and not used, with or without a build id" {
	for flags in -Wl,--build-id -Wl,--build-id=none; do
		build "$flags" -Dinner=wrong
		objcopy --only-keep-debug program stale.dbg
		build "$flags"
		split_off --add-gnu-debuglink=lines.dbg
		mv stale.dbg lines.dbg
		record_leak
		assert_frames '? < ?'
		assert_warned 'lines.dbg is from another build'
	done
	echo text >lines.dbg
	assert_frames '? < ?'
	assert_warned 'lines.dbg is not ELF'
}

@test "a debug file with only a symbol table gives names" {
	build -g0
	split_off --add-gnu-debuglink=lines.dbg
	record_leak
	assert_frames 'outer < main'
}

@test "the file that dwz shares is found in each place where gdb looks" {
	need_command dwz
	build
	cp program twin
	dwz -m shared -M ../../.dwz/package/shared program twin
	split_off
	id=$(build_id program)
	shared_id=$(build_id shared)
	mkdir -p "root/.build-id/${id:0:2}" other far/a/b
	mv lines.dbg far/a/b
	ln -s "$PWD/far/a/b/lines.dbg" "root/.build-id/${id:0:2}/${id:2}.debug"
	record_leak
	for place in {far,root,other}/.dwz/package/shared other/shared \
		"other/.build-id/${shared_id:0:2}/${shared_id:2}.debug"; do
		assert_found_at shared "$place" --symbols root --symbols other
	done
}

@test "a shared file that is missing or from another build is named, in both forms of the link" {
	need_command dwz
	for form in --quiet --dwarf-5; do
		build -Dinner=wrong
		cp program twin
		dwz "$form" -m stale program twin
		build
		cp program twin
		dwz "$form" -m "$PWD/shared" program twin
		record_leak
		assert_whole
		rm shared
		assert_frames 'outer < main'
		assert_warned '/shared, which is missing'
		mv stale shared
		assert_frames 'outer < main'
		assert_warned 'from another build'
	done
}

@test "MiniDebugInfo gives names, or a warning if it is damaged" {
	need_command xz
	build
	split_off
	strip -g lines.dbg
	xz lines.dbg
	objcopy --add-section .gnu_debugdata=lines.dbg.xz program
	record_leak
	assert_frames 'outer < main'
	assert_query '.warnings | length' 0
	truncate -s 100 lines.dbg.xz
	objcopy --update-section .gnu_debugdata=lines.dbg.xz program
	assert_frames '? < ?'
	assert_warned '.gnu_debugdata of'
}

@test "sections compressed with zstd give lines or a warning, and a readable copy gives lines" {
	build
	mkdir plain
	cp program plain
	objcopy --compress-debug-sections=zstd program
	record_leak
	if ! assert_whole 2>/dev/null; then
		assert_warned 'compressed debug data that this libelf cannot read'
	fi
	assert_whole --symbols plain
}

@test "damage in any section of DWARF that frames need gets a warning" {
	build
	cp program sound
	record_leak
	head -c 40 /dev/zero | tr '\0' '\377' >junk
	for section in info abbrev line rnglists str; do
		objcopy --update-section ".debug_$section=junk" sound program
		report leaks trace
		assert_warned 'libdw cannot read all the debug data'
	done
}

@test "Rust names are demangled from both forms, in full in JSON and short in text" {
	# shellcheck disable=SC2016 # The dollars are Rust's.
	for row in \
		'_ZN45_$LT$a..Store$LT$T$GT$$u20$as$u20$a..Fill$GT$4fill17h3ff97086d1b0e592E|<a::Store<T> as a::Fill>::fill|<a::Store as a::Fill>::fill' \
		'_ZN1a4main17h0123456789abcdefE.llvm.42|a::main|a::main' \
		'_RNvXCs9mg4hJbtRZk_1aINtB2_5StorehENtB2_4Fill4fillB2_|<a::Store<u8> as a::Fill>::fill|<a::Store as a::Fill>::fill' \
		'_RINvCs9mg4hJbtRZk_1a4callFEhEB2_|a::call::<fn() -> u8>|a::call' \
		'_Reserve|_Reserve|_Reserve' '_RUN|_RUN|_RUN'; do
		IFS='|' read -r symbol full short <<<"$row"
		build -g0 -DOUTER_SYMBOL="\"$symbol\""
		record_leak
		assert_frames "$full < main"
		assert_contains "$("$LTTCTF" report leaks trace)" "  $short < main"
	done
}

@test "a symbol without a size names the code after it, unless it is inside a function" {
	[[ $(uname -m) == x86_64 ]] || skip "the program is written for x86-64"
	compile program labels.c -g0
	record_leak
	assert_frames 'unsized < main'
}

# Serves ./served on loopback, and logs the requests to ./requests.
start_server() {
	[[ $(cc -print-file-name=libdebuginfod.so.1) == /* ]] || skip "libdebuginfod1 is not installed"
	mkdir served
	(cd served && exec python3 "$SOURCE/tests/report/debug-server.py") >port 2>requests 3>&- &
	server=$!
	eventually test -s port
	export DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
	DEBUGINFOD_URLS=http://127.0.0.1:$(<port)
	export DEBUGINFOD_URLS
}

# serve FILE KIND
serve() {
	local folder

	folder=served/buildid/$(build_id "$1")
	mkdir -p "$folder"
	mv "$1" "$folder/$2"
}

@test "debuginfod gives a debug file and the file that it shares, only if DEBUGINFOD_URLS is set" {
	need_command dwz
	build
	cp program twin
	dwz -m shared program twin
	split_off
	record_leak
	start_server
	serve lines.dbg debuginfo
	serve shared debuginfo
	DEBUGINFOD_URLS='' assert_frames '? < ?'
	assert_equal "$(<requests)" ''
	assert_whole
	assert_equal "$stderr" ''
}

@test "debuginfod gives a binary that has gone, and a slow download is mentioned" {
	build
	record_leak
	start_server
	assert_whole
	assert_lacks "$(<requests)" "$(build_id program)"
	serve program executable
	touch served/slow
	assert_whole
	assert_contains "$stderr" 'downloading the debug data of program'
}

@test "a file that debuginfod lacks is no problem, but a server that is down gets a warning" {
	build -s
	record_leak
	start_server
	assert_frames '? < ?'
	assert_query '.warnings | length' 0
	kill "$server"
	wait "$server" || server=
	rm -r cache
	assert_frames '? < ?'
	assert_warned 'the servers in DEBUGINFOD_URLS cannot be used'
}

@test "a server that answers with an error gets a warning" {
	build -s
	record_leak
	start_server
	touch served/broken
	assert_frames '? < ?'
	assert_contains "$(query '.warnings[]')" 'answered with HTTP status 503'
}

@test "a truncated debug file is named, whether it is linked, in a directory or downloaded" {
	build
	split_off --add-gnu-debuglink=lines.dbg
	record_leak
	id=$(build_id program)
	truncate -s -100 lines.dbg
	assert_frames '? < ?'
	assert_warned 'lines.dbg is truncated'
	mkdir root
	mv lines.dbg root/program.debug
	assert_frames '? < ?' --symbols root
	assert_warned 'program.debug is truncated' --symbols root
	start_server
	mkdir -p "served/buildid/$id"
	mv root/program.debug "served/buildid/$id/debuginfo"
	assert_frames '? < ?'
	assert_warned 'debuginfo is truncated'
}
