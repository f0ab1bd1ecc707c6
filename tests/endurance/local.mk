# Other people's programs, checkers and scale.
BATS_TESTS += tests/endurance/growth.bats
SOAK_TESTS += \
	tests/endurance/aarch64.bats \
	tests/endurance/attach.bats \
	tests/endurance/programs.bats \
	tests/endurance/sanitizers.bats \
	tests/endurance/scale.bats \
	tests/endurance/steady.bats \
	tests/endurance/why.bats
EXTRA_DIST += \
	tests/endurance/as-aarch64 \
	tests/endurance/attach.py \
	tests/endurance/builds.bash \
	tests/endurance/endurance.bash \
	tests/endurance/left-out \
	tests/endurance/make-sysroot \
	tests/endurance/outcomes.py

check_PROGRAMS += tests/endurance/churn
tests_endurance_churn_SOURCES = tests/endurance/programs/churn.c
tests_endurance_churn_LDADD = liblttctf.la
tests_endurance_churn_LDFLAGS = $(NO_WRAPPER)
