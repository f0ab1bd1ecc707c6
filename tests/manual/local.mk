# The commands of the manual, its man pages and completion.
BATS_TESTS += tests/manual/completion.bats tests/manual/help.bats tests/manual/man.bats \
	tests/manual/pages.bats
EXTRA_DIST += CONTRIBUTING.md tests/manual/manual.bash tests/manual/press-tab.py
