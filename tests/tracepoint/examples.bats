#!/usr/bin/env bats
# The examples, built against the installed package.

load tracepoint

EXAMPLES=$SOURCE/examples

# The build's own prefix is staged here, and its pkg-config file is told so.
setup_file() {
	local stage=$BATS_FILE_TMPDIR/stage package

	# Nothing in the build tree may be made again while other tests use it.
	MAKEFLAGS='' make --silent -C "$BUILD" --old-file=install-paths.h \
		install-exec-am install-data-am DESTDIR="$stage"
	package=$(find "$stage" -name lttctf.pc)
	sed -i -E "s|^([a-z_]+)=/|\1=$stage/|" "$package"
	export PKG_CONFIG_PATH=${package%/*}
	export CMAKE_PREFIX_PATH=${package%/lib*}
}

# talk PROGRAM LINE...: records it answering each line, and then quitting.
talk() {
	local recorder connection line

	rm -rf trace port replies
	"$LTTCTF" record -o trace -e 'server:*,store:*' -- "$1" >port 2>log 3>&- &
	recorder=$!
	eventually grep -qs listening port
	exec {connection}<>"/dev/tcp/127.0.0.1/$(tr -dc 0-9 <port)"
	printf '%s\n' "${@:2}" quit >&"$connection"
	while read -r line <&"$connection"; do
		echo "$line" >>replies
	done
	exec {connection}>&-
	wait "$recorder"
	read_trace
	sed -i -E 's/(client|port) = [0-9]+/\1 = N/g' events
}

assert_servers_work() {
	talk "$1/server" 'two words'
	assert_equal "$(<replies)" 2
	assert_events \
		'server:accepted { client = N, peer = { host = [ [0] = 127, [1] = 0, [2] = 0, [3] = 1 ], port = N } }' \
		'server:request_begin { client = N, line = "two words" }' \
		'server:reply { client = N, words = 2 }' 'server:request_end { }' \
		'server:closed { client = N, outcome = ( "QUIT" : container = 1 ) }'

	talk "$1/store" 'set a xyz' 'get a' 'get b'
	assert_equal "$(<replies)" $'ok\nxyz\nerror: no such key'
	assert_events 'store:accepted { client = N }' \
		'store:set_begin { key = "a", bytes = 3 }' 'store:set_end { }' \
		'store:get_begin { key = "a" }' 'store:get_end { }' \
		'store:get_begin { key = "b" }' 'store:get_end { }' \
		'store:refused { verb = "get", why = "no such key" }'
}

@test "the servers build with pkg-config, and their requests are recorded" {
	local flags

	read -ra flags < <(pkg-config --cflags --libs lttctf)
	flags+=(-pthread -Wall -Wextra -Wpedantic -Werror)
	cc "$EXAMPLES/server.c" -o server "${flags[@]}"
	c++ -std=c++11 "$EXAMPLES/store.cpp" -o store "${flags[@]}"
	assert_servers_work .
}

@test "the pkg-config files name the places given to make install" {
	local package

	MAKEFLAGS='' make --silent -C "$BUILD" install-data-local DESTDIR="$PWD" prefix=/opt/other \
		exec_prefix=/opt/other libdir=/opt/lib64 includedir=/opt/other/include pkgconfigdir=/pc
	for package in lttctf lttctf-reader; do
		assert_equal "$(PKG_CONFIG_PATH=pc pkg-config --cflags --libs $package | xargs)" \
			"-I/opt/other/include -L/opt/lib64 -Wl,-rpath,/opt/lib64 -l$package"
	done
}

@test "the servers build with CMake, and their requests are recorded" {
	need_command cmake
	cmake -S "$EXAMPLES" -B built
	MAKEFLAGS='' cmake --build built
	assert_servers_work built
}

@test "the CMake package checks its version, and has the reader and tracepoints that are compiled away" {
	need_command cmake
	echo '#include <lttctf/reader.h>
		int main(void) { lttctf_reader_free(0); }' >reads.c
	cat >CMakeLists.txt <<-END
		cmake_minimum_required(VERSION 3.13)
		project(user C)
		find_package(lttctf \${WANTED} REQUIRED)
		find_package(lttctf REQUIRED)
		add_executable(hello "$EXAMPLES/hello.c")
		target_link_libraries(hello lttctf::disabled)
		add_executable(reads reads.c)
		target_link_libraries(reads lttctf::reader)
	END
	run -1 cmake -B built -DWANTED=99
	assert_contains "$output" 'requested version "99"'
	cmake -B built -DWANTED=0.1
	MAKEFLAGS='' cmake --build built
	built/reads
	assert_lacks "$(objdump -p built/hello | grep NEEDED)" lttctf
}

@test "Python records events and spans through ctypes" {
	need_command python3
	record -e 'python:*' -- python3 "$EXAMPLES/binding.py"
	read_trace
	assert_events 'python:sentence_begin { text = "hello tracer" }' \
		'python:word { text = "hello", length = 5, share = 0.416667 }' \
		'python:word { text = "tracer", length = 6, share = 0.5 }' 'python:sentence_end { }'
}
