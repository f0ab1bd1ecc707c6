#!/usr/bin/env bats
# The page, exported and served, under real keys, mouse and touch. A browser is slow to start, so
# each runs all of checks.cjs.

load page

MODULES=${XDG_CACHE_HOME:-$HOME/.cache}/lttctf-tests/node_modules

# make_page NAME RECORD-ARG...
make_page() {
	"$LTTCTF" record -o "$1" --on-full wait "${@:2}" >/dev/null 2>"$1.log" || (($? == 3))
	"$LTTCTF" export "$1" -o "$1.html"
}

make_pages() {
	build explored
	build flood
	compile_with_runtime requests requests.c
	compile heap heap.c
	make_page shop --stacks -e '*,@sched' -- ./explored shop '</script><img src=x onerror=alert(1)><!--'
	"$LTTCTF" export shop --begin +33333333ns -o range.html
	cp -r shop damaged
	truncate -s -1 damaged/explored-*/stream_0
	run "$LTTCTF" export damaged -o damaged.html
	make_page rare -e 'a:*' -- ./explored rare 100000
	# shellcheck disable=SC2016 # The traced shell expands it.
	make_page many -e @process -- sh -c 'for each in $(seq 108); do /bin/true; done'
	make_page stages -e 'app:*' -- ./requests handoff
	INPUTS=$HERE compile lineless rows.c -g0
	make_page rows --stacks -- ./lineless
	"$LTTCTF" create two -o two
	"$LTTCTF" enable @process
	"$LTTCTF" start
	"$LTTCTF" run -- /bin/true
	run -1 "$LTTCTF" run -- /bin/false
	"$LTTCTF" destroy
	"$LTTCTF" export two -o two.html
	make_page crowd -e 'app:*' -- ./flood
	make_page before --stacks -e @memory -- ./explored before
	make_page after --stacks -e @memory -- ./explored
	"$LTTCTF" export after --baseline before -o change.html
	"$LTTCTF" record -o lossy --flight --buffer-size 16k -e @memory -- ./heap text 20000 >/dev/null
	"$LTTCTF" export lossy -o lossy.html
}

check_in() {
	need_command node
	need_command "$1"
	[[ -d $MODULES/puppeteer-core && -d $MODULES/axe-core ]] ||
		skip "puppeteer-core or axe-core is not installed; run scripts/install-packages full"
	mkdir -p "$BATS_FILE_TMPDIR/pages"
	cd "$BATS_FILE_TMPDIR/pages" || return
	[[ -e lossy.html ]] || make_pages
	start_view shop shop
	start_view rare rare
	start_view rows rows
	HOME=$BATS_TEST_TMPDIR NODE_PATH=$MODULES node "$HERE/checks.cjs" "$(command -v "$1")" 3>&-
}

@test "the page passes its checks in Chromium, with the light theme" {
	check_in chromium
}

@test "the page passes its checks in Firefox, with the dark theme" {
	check_in firefox-esr
}
