#!/usr/bin/env bats
# Completion, by pressing Tab in bash and in zsh.
# shellcheck disable=SC2016,SC2154 # Some texts must stay unexpanded, and bats sets $output.

load manual

teardown() {
	[[ -z ${SHOP:-} ]] || kill "$SHOP"
	end_daemon
}

# assert_completes SHELL (TYPED RESULT)...: `lttctf` comes before each.
assert_completes() {
	local shell=$1 typed=() expected=() i

	need_command "$shell"
	need_command python3
	for i in $(seq 2 2 $#); do
		typed+=("lttctf ${!i}")
		expected+=("lttctf ${*:i+1:1}")
	done
	python3 "$SOURCE/tests/manual/press-tab.py" "$shell" "$SOURCE/completion" "${typed[@]}" >results
	diff <(printf '%s\n' "${expected[@]}") <(sed 's/ *$//; s/  */ /g' results)
}

names_for() {
	lttctf --complete "lttctf $1" '' | tail -n +3 | sort -u
}

completes_everything() {
	cc -I"$SOURCE/include" -o shop "$SOURCE/examples/shop.c" "$BUILD/.libs/liblttctf.a"
	cc -I"$SOURCE/include" -o hello "$SOURCE/examples/hello.c" "$BUILD/.libs/liblttctf.a"
	lttctf record -o 'my trace' -e 'hello:*' -- ./hello
	lttctf create nightly -o out
	./shop forever 3>&- &
	SHOP=$!
	eventually eval 'lttctf list | grep -q shop'
	assert_completes "$1" \
		'snap' 'snapshot' \
		'help unt' 'help untrack' \
		'record --buf' 'record --buffer-size' \
		'record --compress z' 'record --compress zstd' \
		'export --format=perf' 'export --format=perfetto' \
		'report lea' 'report leaks' \
		'report leaks my' 'report leaks my\ trace/' \
		'list sho' 'list shop' \
		'stop ni' 'stop nightly' \
		'enable -s ni' 'enable -s nightly' \
		'create ni' 'create ni' \
		'track --name sh' 'track --name shop' \
		'enable shop:o' 'enable shop:order' \
		'enable @mem' 'enable @memory' \
		'enable libc:fsy' 'enable libc:fsync' \
		'record --event=@net,libc:fsy' 'record --event=@net,libc:fsync' \
		"record -e '@files,!libc:fsy" "record -e '@files,!libc:fsync'" \
		'record -e hello:g^ -- ./hello' 'record -e hello:greeting -- ./hello' \
		'print my\ trace -e hello:s' 'print my\ trace -e hello:started' \
		'print my\ trace -e shop:o' 'print my\ trace -e shop:o' \
		'record -- lttctf-sessi' 'record -- lttctf-sessiond' \
		'record -- ls --buf' 'record -- ls --buf'
}

names_stay_text() {
	mkdir odd
	{
		echo '/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; };'
		echo 'stream { event.header := struct { integer { size = 8; } id; }; };'
		printf 'event { id = %d; name = "%s"; };\n' 0 'a:$(touch ran)' 1 'b:`touch ran`' \
			2 'c:x;touch ran' 3 'd:x\ny' 4 'e:*' 5 'f:plain'
	} >odd/metadata
	lttctf check odd
	assert_completes "$1" \
		'print odd -e a' 'print odd -e a' \
		'print odd -e b' 'print odd -e b' \
		'print odd -e c' 'print odd -e c' \
		'print odd -e d' 'print odd -e d' \
		'print odd -e e' 'print odd -e e' \
		'print odd $(touch ran) `touch ran` -e f' 'print odd $(touch ran) `touch ran` -e f:plain'
	[[ ! -e ran ]]
}

@test "bash completes commands, flags, values, files, sessions, processes and events" {
	completes_everything bash
}

@test "zsh completes commands, flags, values, files, sessions, processes and events" {
	completes_everything zsh
}

@test "bash runs no part of a name or of the line" {
	names_stay_text bash
}

@test "zsh runs no part of a name or of the line" {
	names_stay_text zsh
}

@test "every subcommand and every flag is offered" {
	assert_equal "$(names_for '')" "$(subcommands | sort)"
	for command in $(subcommands); do
		assert_equal "$(names_for "$command -")" "$(flags_of "$command")"
	done
}

@test "every value that is offered is taken" {
	for words in 'record --'{checksum,clock,compress,context,level,on-full} 'print --color' \
		'convert --header' 'export --'{format,weight}; do
		[[ $(names_for "$words ") ]]
		for value in $(names_for "$words "); do
			# Values are checked before the program or the trace is looked for.
			run ! lttctf "${words% *}" "${words#* }" "$value" -- ./absent
			assert_lacks "$output" 'cannot be'
		done
		run ! lttctf "${words% *}" "${words#* }" wrong -- ./absent
		assert_contains "$output" 'cannot be'
	done
}

@test "completion starts no daemon, and gives up on one that is stopped" {
	need_command jq
	assert_equal "$(names_for 'stop ')" ''
	assert_equal "$(lttctf list --json | jq .daemon_pid)" null
	lttctf create web -o out
	daemon=$(lttctf list --json | jq .daemon_pid)
	kill -STOP "$daemon"
	run timeout 15 lttctf --complete 'lttctf stop ' ''
	kill -CONT "$daemon"
	((status != 124))
	assert_equal "$(names_for 'stop ')" web
}
