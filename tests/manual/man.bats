#!/usr/bin/env bats
# The man pages and the table of events, against what they are made from.
# shellcheck disable=SC2154 # bats sets $output.

load manual

PAGES=$BUILD/doc/man

# Without spaces and quotation marks, since a page is filled and styled in its own way.
squeezed() {
	tr -d ' \n`'
}

shown() {
	groff -k -man -Tascii -rLL=500n -P-cbou "$PAGES/$1"
}

@test "groff has no complaint about any page" {
	need_command groff
	for page in lttctf.1 lttctf-sessiond.1 lttctf-tracepoint.3 lttctf-reader.3; do
		assert_equal "$(groff -k -man -Tutf8 -ww -z "$PAGES/$page" 2>&1)" ''
		assert_contains "$(shown "$page")" 'SEE ALSO'
	done
}

@test "the pages of the command and the daemon hold each help, word for word" {
	need_command groff
	page=$(shown lttctf.1 | squeezed)
	for command in $(subcommands); do
		help=$(lttctf "$command" --help | squeezed)
		[[ $page == *"${help#Usage:}"* ]] || fail "the page differs from the help of $command"
	done
	help=$(lttctf-sessiond --help | squeezed)
	assert_contains "$(shown lttctf-sessiond.1 | squeezed)" "${help#Usage:}"
}

@test "gawk and mawk write the same pages" {
	need_command gawk
	need_command mawk
	for page in lttctf-tracepoint.3 lttctf-reader.3; do
		diff <(AWK=gawk "$SOURCE/doc/man/make-page" "$page" 0) \
			<(AWK=mawk "$SOURCE/doc/man/make-page" "$page" 0)
	done
}

@test "each public function has its declaration in a page, which is filed under its name" {
	need_command groff
	need_command lexgrog
	for pair in tracepoint:lttctf reader:reader; do
		page=lttctf-${pair%:*}.3
		text=$(shown "$page" | sed -n '/^DECLARATIONS/,$p')
		index=$(lexgrog "$PAGES/$page")
		cc -E -P -I"$SOURCE/include" "$SOURCE/include/lttctf/${pair#*:}.h" -DLTTCTF_ABI_H |
			grep -oE '\blttctf_[a-z_]+\(' | tr -d '(' | sort -u >functions
		(($(wc -l <functions) >= 8))
		while read -r name; do
			assert_contains "$text" "$name("
			assert_contains "$index" "\"$name - "
		done <functions
	done
}

@test "the shim's table of events is up to date" {
	need_command jq
	[[ $(uname -m) == x86_64 ]] || skip "the table is for x86-64"
	# shellcheck disable=SC2094 # Both only read it.
	"$SOURCE/doc/man/shim-events" "$LTTCTF" "$SHIM" <"$SOURCE/doc/reference/shim.md" |
		diff "$SOURCE/doc/reference/shim.md" - || fail 'run "make update-shim-events"'
}
