#!/usr/bin/env bats
# Holds the code to the layers that doc/internals/architecture.md lists.
# shellcheck disable=SC2016 # The backquotes are Markdown's.

load ../helpers

# From the lowest to the highest.
layers() {
	sed -nE 's/^\| `([a-z0-9/]+)\/` \|.*/\1/p' "$SOURCE/doc/internals/architecture.md"
}

# Prints "FILE HEADER" for each include of one of our headers.
includes() {
	(cd "$SOURCE" && grep -rE --include='*.[ch]' '^#include "(liblttctf|preload|tools)/' liblttctf preload tools) |
		sed -E 's/:#include "([^"]*)".*/ \1/'
}

upward() {
	awk 'function folder(path) { sub("/[^/]*$", "", path); return path }
		NR == FNR { level[$0] = NR; next }
		level[folder($1)] < level[folder($2)]' <(layers) -
}

into_private_folders() {
	awk 'function enters(part) { return index($2, part) == 1 && index($1, part) != 1 }
		enters("preload/") || enters("tools/sessiond/") || enters("tools/reader/") ||
			($1 ~ "^tools/" && enters("liblttctf/") && $2 !~ "^liblttctf/shared/" &&
				!($1 ~ "^tools/probe/" && $2 ~ "^liblttctf/(buffer|filter)/"))'
}

# A module is a header together with the source file of the same name.
sort_modules() {
	sed -E 's/\.[ch]( |$)/\1/g' | tsort >/dev/null
}

@test "the architecture page lists each folder of code once" {
	assert_equal "$(layers | sort)" \
		"$(cd "$SOURCE" && find liblttctf preload tools -name '*.[ch]' -printf '%h\n' | sort -u)"
}

@test "our headers are included by their whole path, so that these tests see them" {
	cd "$SOURCE"
	assert_equal "$(grep -rhE --include='*.[ch]' '^#include "' liblttctf preload tools |
		grep -vE '"(liblttctf|preload|tools)/' | sort -u)" '#include "install-paths.h"' # made by the build
}

@test "no folder includes a header of one above it" {
	local planted='tools/ctf/model/plan.c tools/ctf/read/merge.h'

	assert_equal "$({ includes && echo "$planted"; } | upward)" "$planted"
}

@test "the shim, the daemon and the runtime's insides are used by no other part" {
	local planted=$'tools/ctl/main.c tools/sessiond/store/store.h\ntools/ctl/main.c liblttctf/buffer/ring.h'

	assert_equal "$({ includes && echo "$planted"; } | into_private_folders)" "$planted"
}

@test "no modules include each other in a circle" {
	includes | sort_modules
	run -1 sort_modules < <(includes && echo 'tools/common/alloc.c tools/common/dictionary.h')
	assert_contains "$output" 'tools/common/dictionary'
}
