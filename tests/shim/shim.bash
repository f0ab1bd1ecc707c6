# The tests build their own programs, since how each is built is often what they test.
# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $output.

load ../helpers

INPUTS=$SOURCE/tests/shim/programs
# The programs allocate this much wherever they want to see that the trace goes on.
MARK='libc:malloc: .*size = 4242,'

# compile OUTPUT SOURCE [FLAG]...
compile() {
	local compiler=cc

	[[ $2 == *.cpp ]] && compiler=c++
	"$compiler" -D_GNU_SOURCE -pthread -fno-builtin -Werror=implicit -o "$1" "$INPUTS/$2" "${@:3}" \
		-Wl,--as-needed -ldl -lrt -lutil # for glibc before 2.34
}

# The path of an installed library, or a skip.
need_library() {
	LIBRARY=$(cc "-print-file-name=$1")
	[[ $LIBRARY == /* ]] || skip "$1 is not installed"
}

# The trace holds that many marks, and record had nothing to say but its closing line.
assert_marks() {
	read_trace
	assert_equal "$(count "$MARK")" "$1"
	assert_lacks "$stderr" $'\n'
	assert_equal "$(closing_count lost)" 0
}

# Writes the trace to ./json, one event a line.
read_json() {
	"$LTTCTF" print --json trace "$@" >json
}

exports_of() {
	nm -D --defined-only "$1" | awk '$2 != "A" { print $3 }' | sort -u
}

imports_of() {
	nm -D --undefined-only "$@" | awk 'NF == 2 { print $2 }' | sort -u
}

without_versions() {
	sed 's/@.*//' | sort -u
}

# The words in backquotes on the rows of a table in the manual whose first cell matches.
# shellcheck disable=SC2016 # The backquotes are Markdown's.
documented() {
	sed -n "/^## $1/,/^## /p" "$SOURCE/doc/reference/shim.md" | grep -E "^\| ${2:-}" | cut -d '|' -f 3 |
		grep -oE '`[a-zA-Z_0-9:]+`' | tr -d '`' | sort -u
}

# Event names as the manual gives them.
plain_names() {
	sed -E 's/^libc://; s/_(begin|end)$//' | sort -u
}
