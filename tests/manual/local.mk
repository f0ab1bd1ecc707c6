# The commands of the manual, its man pages and completion.
BATS_TESTS += tests/manual/help.bats
EXTRA_DIST += tests/manual/manual.bash
