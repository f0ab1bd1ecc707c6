#!/usr/bin/env bats
# `make install` and `make uninstall` of this build, below DESTDIR.

load install

# Sets $OPEN, $BIN and $LIB.
stage() {
	make_open_folder
	make_in_build install-exec-am install-data-am DESTDIR="$OPEN/root"
	BIN=$(dirname "$(find "$OPEN/root" -name lttctf-sessiond -executable)")
	LIB=$(dirname "$(find "$OPEN/root" -name liblttctf-preload.so)")
}

is_listening() {
	[[ -n $(find "$LTTCTF_RUNDIR" -type s) ]]
}

@test "an installed lttctf records with its own daemon and shim, and uninstalling leaves nothing" {
	stage
	cc -I"$(dirname "$(find "$OPEN/root" -name tracepoint.h)")/.." -o "$OPEN/hello" \
		"$SOURCE/examples/hello.c" -L"$LIB" -Wl,-rpath,"$LIB" -llttctf
	assert_records "$BIN/lttctf" "$OPEN/hello"
	run -0 "$BIN/lttctf" record -o trace -- printenv LD_PRELOAD
	assert_equal "${lines[0]}" "$LIB/liblttctf-preload.so"

	make_in_build uninstall DESTDIR="$OPEN/root"
	assert_equal "$(find "$OPEN/root" ! -type d)" ''
	assert_equal "$(leftovers_in "${BIN%/*}")" ''
}

@test "the installed runtime and shim need only libc, and nothing looks in the build tree" {
	stage
	assert_equal "$(needed_by "$LIB/liblttctf.so")" libc.so.6
	assert_equal "$(needed_by "$LIB/liblttctf-preload.so")" libc.so.6
	run -0 objdump -p "$BIN"/* "$LIB"/*.so
	assert_equal "$(grep -E 'RPATH|RUNPATH' <<<"$output" | grep -F "$BUILD")" ''
}

@test "systemd accepts the unit, whose command serves sessions and ends cleanly on SIGTERM" {
	local daemon command

	need_command systemd-analyze
	make_in_build install-unit bindir="$BUILD" userunitdir="$PWD"
	[[ -e lttctf-sessiond.service ]] || skip 'configure left the unit out'
	XDG_RUNTIME_DIR=$PWD run -0 systemd-analyze --user verify ./lttctf-sessiond.service
	assert_lacks "$output" lttctf

	command=$(sed -n 's/^ExecStart="\(.*\)"$/\1/p' lttctf-sessiond.service)
	"$command" 3>&- &
	daemon=$!
	eventually is_listening
	"$LTTCTF" create served -o trace
	kill "$daemon"
	wait "$daemon"
}

@test "the tarball holds every file that building and testing need" {
	git -C "$SOURCE" ls-files --error-unmatch configure.ac &>/dev/null || skip 'this is not a clone'
	make_in_build distdir-am distdir="$PWD/dist" top_distdir="$PWD/dist"
	assert_equal "$(comm -23 <(git -C "$SOURCE" ls-files | grep -vE '^(\.ci/|\.gitignore)' | sort) \
		<(find dist ! -type d -printf '%P\n' | sort))" ''
}
