#!/usr/bin/env bats
# What another user, whom root traces, can and cannot do with the guest directory.
# shellcheck disable=SC2154 # bats sets $stderr.

load users

# A session with one process of root and one of nobody. Sets $GUEST, and $OWN to nobody's file.
begin_with_both() {
	serve root "$WORKLOAD"
	serve app "$LTTCTF" run -- "${AS_NOBODY[@]}" "$WORKLOAD"
	"${@:-env}" "$LTTCTF" create main -o trace -e 'test:*' 3>&-
	ctl start
	tell root emit=1
	tell app emit=1
	GUEST=$(guest_directories)
	OWN=$(echo "$GUEST"/buffer-*)
}

# The daemon still answers, and has all the events of root's process and no others for it.
assert_root_is_unharmed() {
	tell root emit=9
	run -0 --separate-stderr timeout 100 "$LTTCTF" destroy
	assert_lacks "$stderr" 'had been killed'
	assert_equal "$(values "trace/workload-${PID[root]}" test:count .fields.serial | xargs)" '0 1 2 3 4 5 6 7 8 9'
	assert_equal "$(echo trace/*-"${PID[root]}"{,.*} | tr ' ' '\n' | grep -vF '*')" "trace/workload-${PID[root]}"
}

forge() {
	need_command /usr/bin/python3
	"${AS_NOBODY[@]}" /usr/bin/python3 - "$@" <"$BATS_TEST_DIRNAME/users-forge.py"
}

@test "the other user can reach nothing of root's, and a third user nothing of theirs" {
	begin_with_both
	ctl stop
	for file in "$TEST_RUNDIR"/{control,ledger,session-0,guest-*,buffer-*} trace/*/metadata; do
		[[ -f $file ]]
		run -1 "${AS_NOBODY[@]}" cat "$file"
	done
	assert_equal "$(find "$GUEST" -mindepth 1 ! -name control ! -name "buffer-${PID[app]}-*")" ''
	run -2 "${AS_THIRD_USER[@]}" ls "$GUEST"
	assert_lacks "$(<"/proc/${PID[app]}/maps")" "$TEST_RUNDIR"
}

@test "a user who was not admitted gets no event into root's session" {
	begin_with_both
	OWN_RUNDIR=$("${AS_THIRD_USER[@]}" mktemp -d /dev/shm/lttctf-guest-XXXXXX)
	install -o 65533 -m 600 "$GUEST/control" "$OWN_RUNDIR"
	for rundir in "$OWN_RUNDIR" "$GUEST" "$TEST_RUNDIR"; do
		"${AS_THIRD_USER[@]}" env LTTCTF_RUNDIR="$rundir" "$WORKLOAD" emit=5
	done
	compgen -G "$OWN_RUNDIR/buffer-*"
	assert_root_is_unharmed
	assert_equal "$(pids_with trace test:count)" "$(printf '%s\n' "${PID[@]}" | sort -n | xargs)"
}

@test "links, FIFOs and directories in place of buffer files are not opened" {
	begin_with_both
	# It is a sound buffer file of root's, which the daemon would drain and write to.
	cp --sparse=always "$TEST_RUNDIR"/buffer-"${PID[root]}"-* "$TEST_RUNDIR/victim"
	before=$(stat -c '%y %z %U' "$TEST_RUNDIR/victim")
	"${AS_NOBODY[@]}" ln -s "$TEST_RUNDIR/victim" "$GUEST/buffer-1-1"
	"${AS_NOBODY[@]}" mkfifo "$GUEST/buffer-1-2"
	"${AS_NOBODY[@]}" mkdir "$GUEST/buffer-1-3"
	# A user can do this where fs.protected_hardlinks is off.
	cp --sparse=always "$TEST_RUNDIR/victim" "$GUEST/buffer-1-4"
	assert_root_is_unharmed
	assert_contains "$stderr" 'the daemon cannot read it'
	assert_equal "$(values trace test:count .fields.writer | sort | uniq -c | xargs)" '10 100 1 101'
	assert_equal "$(stat -c '%y %z %U' "$TEST_RUNDIR/victim")" "$before"
}

@test "a new daemon follows no link in place of the directory or its control file" {
	begin_with_both
	mkdir -m 700 victim
	cp "$TEST_RUNDIR/control" victim
	before=$(cksum victim/*)
	kill_daemon
	"${AS_NOBODY[@]}" ln -sf "$PWD/victim/control" "$GUEST/control"
	ctl status
	assert_contains "$stderr" "programs of uid $NOBODY that use $GUEST cannot be traced"
	kill_daemon
	OWN_RUNDIR=$GUEST
	"${AS_NOBODY[@]}" rm -r "$GUEST"
	"${AS_NOBODY[@]}" ln -s "$PWD/victim" "$GUEST"
	ctl status
	assert_contains "$stderr" 'it has been deleted'
	ctl shutdown
	assert_equal "$(cksum victim/*)" "$before"
}

@test "files that are cut short or locked neither crash nor stall the daemon" {
	begin_with_both
	ctl status
	"${AS_NOBODY[@]}" truncate -s 0 "$GUEST/control" "$OWN"
	"${AS_NOBODY[@]}" flock -F "$GUEST/control" flock -F "$GUEST" sleep 600 3>&- &
	STARTED+=($!)
	ctl enable test:slow
	assert_root_is_unharmed
	assert_contains "$stderr" 'its control file was cut short'
}

@test "a program that cannot move to its guest directory does not keep root's control file" {
	begin_with_both
	"${AS_NOBODY[@]}" chmod g+w "$GUEST"
	serve second "$LTTCTF" run -- "$WORKLOAD"
	tell second user="$NOBODY" emit=1
	assert_lacks "$(<"/proc/${PID[second]}/maps")" "$TEST_RUNDIR/control"
	assert_contains "$(<"/proc/${PID[second]}/maps")" /lttctf-guest-

	"${AS_NOBODY[@]}" truncate -s 0 "$(guest_directories | grep -vx "$GUEST")/control"
	serve third "$LTTCTF" run -- "$WORKLOAD"
	tell third emit=1 user="$NOBODY" emit=1
	assert_lacks "$(<"/proc/${PID[third]}/maps")" "$TEST_RUNDIR"
	assert_root_is_unharmed
	assert_contains "$stderr" 'workload was not traced after it left root'
}

@test "no daemon is started in a directory of a container's root, though we see it at the same path" {
	unshare -pf true || skip "cannot make namespaces"
	OWN_RUNDIR=$(mktemp -d /dev/shm/lttctf-test-XXXXXX)
	serve app env "LTTCTF_RUNDIR=$OWN_RUNDIR" unshare -pf --kill-child "$WORKLOAD"
	begin_record -p "$(pgrep -P "${PID[app]}")" -e 'test:*'
	tell app emit=3
	assert_equal "$(find "$OWN_RUNDIR" -type s -o -name 'session-*')" ''
	end_record
	assert_equal "$(values trace test:count .fields.serial | xargs)" '0 1 2'
}

@test "a small file that claims terabytes of events is given up" {
	begin_with_both
	forge journal "$OWN" "$GUEST/buffer-1-1"
	forge rings "$OWN" "$GUEST/buffer-1-2"
	assert_root_is_unharmed
}

@test "the other user cannot pass events off as those of root's process" {
	for kernel in env "$BIN/older-kernel"; do
		begin_with_both "$kernel"
		forge pid "$OWN" "$GUEST/$(basename "$TEST_RUNDIR"/buffer-"${PID[root]}"-*)" "${PID[root]}"
		tell app emit=0
		assert_root_is_unharmed
		assert_equal "$(grep -l "uid = $NOBODY" trace/*/metadata | wc -l)" 2
		end_with root exit=0
		end_with app exit=0
		ctl shutdown
		rm -r trace ./*.in ./*.out
	done
}

@test "the daemon does not look at a file that the other user names in an exec" {
	compile static older-kernel.c -static
	record_status 1 -- "${AS_NOBODY[@]}" env ./static
	assert_matches "$stderr" '/static \(pid [0-9]+\) was not traced: it is statically linked or set-user-id'
}
