# Shared by the tests of tracing a process that is already running.
# shellcheck disable=SC2034 # The tests use this name.

load ../report/report

INPUTS=$SOURCE/tests/attach/programs

# Yama may allow only a process's ancestors to trace it.
need_ptrace() {
	local scope=0

	[[ ! -e /proc/sys/kernel/yama/ptrace_scope ]] || scope=$(</proc/sys/kernel/yama/ptrace_scope)
	((scope == 0 || (scope < 3 && EUID == 0))) || skip "cannot use ptrace"
}

# open_folders FOLDER...: lets other users enter these, and bats's folders above them.
open_folders() {
	local folder

	for folder; do
		while [[ $folder == "$BATS_RUN_TMPDIR"* ]]; do
			chmod a+rx "$folder"
			folder=${folder%/*}
		done
	done
}
