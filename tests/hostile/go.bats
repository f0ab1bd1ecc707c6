#!/usr/bin/env bats
# The shim loads into a dynamically linked Go program, but sees little of it.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load ../session/session

# assert_named_once PROGRAM
assert_named_once() {
	assert_equal "$(grep -c "$1 is a Go program" <<<"$stderr")" 1
}

# build_go NAME LINKER-FLAGS: package os/user needs libc.
build_go() {
	need_command go
	echo 'package main; import _ "os/user"; func main() {}' >main.go
	GOCACHE=$BATS_FILE_TMPDIR/cache CGO_ENABLED=1 go build -o "$1" -ldflags "$2" main.go
	assert_contains "$(ldd "$1")" libc.so
}

@test "a Go program is named once by record, run and report, however it was linked" {
	build_go plain ''
	build_go stripped '-s -w -buildid='
	build_go external '-s -linkmode=external'
	for program in plain stripped external; do
		record -- "./$program"
		assert_named_once "$program"
		ctl run -- "./$program"
		assert_named_once "$program"
		ctl report files -- "./$program"
		assert_named_once "$program"
		record -- sh -c 'cp "$0" gone; ./gone; ./gone; rm gone' "$program"
		assert_named_once gone
	done
}

@test "a session names a Go program, and no other" {
	build_go plain ''
	ctl create main -o trace -e '*'
	ctl start
	"$LTTCTF" run -- sh -c './plain; /bin/true'
	ctl destroy
	assert_named_once ''
	assert_named_once plain
}

@test "a Go program that the shim did not reach is named for that" {
	build_go plain ''
	record --no-follow -- env -i "$PWD/plain"
	assert_contains "$stderr" 'its environment had lost the shim'
}

@test "a report on the stored trace of a Go program, or on a copy, says that it is partial" {
	build_go plain ''
	record -- ./plain
	ctl convert trace -o copy -e '!lttctf:*' --begin +1us
	for trace in trace copy; do
		run -0 "$LTTCTF" report files "$trace"
		assert_contains "$output" 'Warning: this is partial: plain is a Go program'
		"$LTTCTF" report files --json "$trace" | jq -e '.partial and any(.warnings[]; test("Go program"))'
	done
}
