#!/usr/bin/env bats
# What keeps a long run from growing. scale.bats and steady.bats measure it at full size.
# shellcheck disable=SC2030,SC2031,SC2154 # teardown reads STARTED, and bats sets $stderr.

load endurance

@test "the traces of vfork children are finished, and losses told, while the parent lives" {
	mkfifo input
	begin -e @process --buffer-size 4K
	"$LTTCTF" run -- dash <input 3>&- &
	STARTED+=($!)
	exec {input}>input
	# The arguments make an event that is too large for this buffer.
	echo "/bin/true $(seq -s ' ' 1000); /bin/true" >&"$input"
	warns() { status_of '.warnings[]' | grep -q '1 event was lost in dash'; }
	eventually warns
	exec {input}>&-
	wait $!
	ctl destroy
	assert_equal "$(closing_count lost)" 1
	read_lossy_trace
	assert_equal "$(discarded) $(count libc:execve_begin)" '1 1'
	assert_equal "$(find trace -name 'dash-*.2')" ''
}

@test "an exec is in one chunk only, and a module in each" {
	begin -e @process
	"$LTTCTF" run -- "$CHURN" processes=6 rest turn=6 3>&- &
	STARTED+=($!)
	eventually test -s ready
	ctl rotate
	touch go
	wait $!
	ctl destroy
	read_trace
	assert_equal "$(count lttctf:exec:)" 4
	assert_equal "$(count "\($(<ready)\) lttctf:module_load:.*/churn\"")" 2
}

@test "record names a static program that starts after a rotation, long before the end" {
	echo 'int main(void) { return 0; }' | cc -static -x c -o static -
	record -e 'test:*' --rotate-every 100ms -- dash -c \
		"$CHURN turn=0; sleep 0.4; ./static; $CHURN processes=6; sleep 4.5"
	assert_matches "$stderr" '^lttctf: [^ ]*/static \(pid [0-9]+\) is statically linked'
	assert_equal "$(wc -l <<<"$stderr")" 2
}
