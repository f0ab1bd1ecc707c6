#!/usr/bin/env bats
# The screen of top, in tmux.
# shellcheck disable=SC2016 # The dollar signs are the inner shell's.

load live

tmux() {
	LC_ALL=C.UTF-8 command tmux -S "$TEST_RUNDIR.tmux" -f /dev/null "$@" 3>&-
}

teardown() {
	tmux kill-server 2>/dev/null || true
	((${#STARTED[@]} == 0)) || kill -KILL "${STARTED[@]}" 2>/dev/null || true
	timeout 20 "$LTTCTF" shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR" "$TEST_RUNDIR.tmux"
}

# open_top ARG...: in a shell that notes the terminal's modes, and top's pid and status.
open_top() {
	type -P tmux >/dev/null || skip 'tmux is not installed'
	rm -f status pid
	tmux new-session -d -x 100 -y 20 bash -c 'trap : INT; stty -g >before; echo earlier text
		(echo $BASHPID >pid; exec "$@"); echo $? >status; exec sleep 600' - \
		"$LTTCTF" top --interval 50ms "$@"
}

screen_has() {
	tmux capture-pane -p >screen && grep -qE -- "$1" screen
}

screen_lacks() {
	tmux capture-pane -p >screen && ! grep -qE -- "$1" screen
}

see() {
	eventually screen_has "$1" || fail "$(<screen)"
}

first_row_is() {
	tmux capture-pane -p | sed -n 5p | grep -qE -- "$1"
}

is_restored() {
	[[ $(tmux display -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}') == '0 1 0' &&
		$(stty -g -F "$(tmux display -p '#{pane_tty}')") == "$(<before)" ]]
}

# assert_ends STATUS
assert_ends() {
	eventually test -s status
	assert_equal "$(<status)" "$1"
	eventually is_restored
	see 'earlier text'
}

watch_worker() {
	serve app "$LTTCTF" run -- "$WORKER"
	open_top "$@"
	see '^lttctf top'
}

@test "keys switch between the views, and open a row's stacks" {
	watch_worker --stacks
	tell app spans=4 file=ledger sends=3 contend=5 keep=2 level=2.5
	tmux send-keys t 1
	see 'COUNT +P50 +P99 +MAX +SPAN'
	see ' 4 .* work:quick$'
	tmux send-keys Tab
	see ' 3 .* libc:send$'
	tmux send-keys Right
	see 'No processor time has been sampled'
	tmux send-keys 4
	see ' 7 B +[./].*/ledger$'
	tmux send-keys 5
	see '12 B +12 B +udp 127.0.0.1'
	tmux send-keys 8
	see '2.5 +1 +2.5 +2.5 +work:depth +worker'
	tmux send-keys Left t
	see 'GROWTH/S'
	see '2.0 KiB .* keep_block < take_step < main'
	tmux send-keys 6 Enter
	see 'Stacks of ledger_lock'
	tmux send-keys 4 / ledger Enter Enter
	see '^    write_file worker.c:[0-9]+'
	tmux send-keys Escape
	see 'PATH'
	tmux send-keys q
	assert_ends 0
}

@test "rows are sorted, reversed, filtered and selected" {
	watch_worker -e 'work:*' --view spans
	tell app spans=3 slow=1000
	tmux send-keys t
	eventually first_row_is work:slow
	tmux send-keys s
	see 'vCOUNT'
	first_row_is work:quick
	tmux send-keys r
	see '\^COUNT'
	first_row_is work:slow
	tmux send-keys Down Enter
	see 'Stacks of work:quick'
	see 'They need --stacks'
	tmux send-keys Enter / QUIx BSpace Enter
	see '/QUI  '
	screen_lacks work:slow
	tmux send-keys Escape
	see work:slow
}

@test "a pause keeps the picture, and misses nothing" {
	watch_worker -e work:quick
	tell app spans=3
	tmux send-keys t
	see ' 3 .* work:quick'
	tmux send-keys p
	see PAUSED
	tell app spans=10
	sleep 0.2
	tmux send-keys r
	see '\^TIME'
	screen_has ' 3 .* work:quick'
	tmux send-keys p
	see ' 13 .* work:quick'
}

@test "it follows the terminal's size, and a name cannot act on the terminal" {
	watch_worker -e @files --view files
	tell app file=$'\e]2;owned\a日本'
	tmux send-keys / owned Enter
	see 'WRITTEN/S +PATH'
	see '\\x1b\]2;owned\\x07日本$'
	assert_lacks "$(tmux display -p '#{pane_title}')" owned
	tmux resize-window -x 3 -y 2
	see '^ltt$'
	tmux resize-window -x 50 -y 9
	see '^ *vTIME/S +CALLS/S +(OPENS/S +)?PATH'
	assert_matches "$(sed -n 9p screen)" '^Tab view'
}

@test "losses are shown" {
	watch_worker -e 'work:*' --buffer-size 16K
	kill -STOP "$(<pid)"
	tell app spans=200000
	kill -CONT "$(<pid)"
	see '^lttctf top  [1-9][0-9,]+ lost'
	tmux send-keys q
	see 'the figures lack [0-9,]+ events that were lost'
}

@test "a warning that does not fit its line can be read in full" {
	watch_worker -e 'work:*'
	tmux resize-window -x 60 -y 20
	tell app reuse=2
	see "^a request's key was used again .* w shows all$"
	tmux send-keys w
	see '^Warnings'
	see 'wrong$'
	tmux send-keys q
	see "^lttctf: a request's key was used again"
}

@test "the terminal is restored however top ends" {
	for end in TERM:0 HUP:0 KILL:137 SEGV:139 key:0; do
		ulimit -c 0
		open_top -e none
		see '^lttctf top'
		run ! is_restored
		if [[ $end == key:* ]]; then tmux send-keys C-c; else kill "-${end%:*}" "$(<pid)"; fi
		assert_ends "${end#*:}"
		tmux kill-server
		eventually eval '! tmux has-session 2>/dev/null'
		rm -f "$TEST_RUNDIR.tmux"
	done
}

@test "a program's output waits for the end, and its last figures stay until a key" {
	open_top -e libc:write -- sh -c 'echo first; echo second >&2; exit 5'
	see 'It has ended'
	see ' 2 .* libc:write'
	see '^second'
	screen_lacks '^first'
	tmux send-keys q
	assert_ends 5
	see '^first'
}

@test "a program that outlives top still reaches the terminal, and its output takes bounded memory" {
	local child relay

	mkfifo go
	open_top -e libc:write -- sh -c 'echo $$ >child; echo first; read -r _ <go
		head -c 30M /dev/zero; echo; echo later; exec sleep 600'
	see '^first'
	child=$(<child)
	STARTED+=("$child")
	relay=$(pgrep -o -P "$(<pid)")
	kill -KILL "$(<pid)"
	assert_ends 137
	echo >go
	see '^later'
	eventually eval '(($(stat -L -c %b "/proc/$child/fd/1") < 10000))'
	kill "$child"
	eventually eval "! grep -qs 'State:.[RS]' /proc/$relay/status"
}

@test "q ends a program that top started, but not a process of -p" {
	open_top -e libc:write -- sh -c 'echo $$ >child; exec sleep 600'
	see libc:write
	tmux send-keys q
	assert_ends 0
	[[ ! -e /proc/$(<child) ]]
	serve app "$WORKER"
	open_top -e 'work:*' -p "${PID[app]}"
	see 'watching worker'
	tell app spans=2
	see work:quick
	tmux send-keys q
	assert_ends 0
	tell app spans=1
}

@test "what fails at the start leaves the terminal alone" {
	open_top -- ./none
	assert_ends 127
	see 'lttctf: .*none'
}
