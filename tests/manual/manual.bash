load ../helpers

# The command, its daemon and its shim find each other in the build tree.
PATH=$BUILD:$PATH

subcommands() {
	lttctf --help | awk '/^Commands:/ { inside = 1; next } !NF { inside = 0 } inside { print $1 }'
}

# flags_of SUBCOMMAND: the long options that its help describes.
flags_of() {
	lttctf "$1" --help | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p' | sort -u
}

end_daemon() {
	timeout 20 lttctf shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

teardown() {
	end_daemon
}
