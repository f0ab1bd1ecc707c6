BATS_TESTS += tests/function/choosing.bats tests/function/control.bats tests/function/programs.bats
EXTRA_DIST += tests/function/function.bash tests/function/programs
