# Other people's programs, checkers and scale.
BATS_TESTS += tests/endurance/growth.bats
SOAK_TESTS += \
	tests/endurance/scale.bats \
	tests/endurance/steady.bats
EXTRA_DIST += tests/endurance/endurance.bash

check_PROGRAMS += tests/endurance/churn
tests_endurance_churn_SOURCES = tests/endurance/programs/churn.c
tests_endurance_churn_LDADD = liblttctf.la
tests_endurance_churn_LDFLAGS = $(NO_WRAPPER)
