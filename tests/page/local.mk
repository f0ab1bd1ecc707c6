BATS_TESTS += tests/page/browsers.bats tests/page/view.bats
EXTRA_DIST += \
	tests/page/browser.cjs \
	tests/page/checks.cjs \
	tests/page/explored.c \
	tests/page/flood.c \
	tests/page/page.bash \
	tests/page/rows.c
