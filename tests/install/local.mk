# Installing, packages, and what earlier versions stored.
BATS_TESTS += \
	tests/install/abi.bats \
	tests/install/configure.bats \
	tests/install/samples.bats \
	tests/install/staged.bats
SOAK_TESTS += tests/install/features.bats tests/install/sources.bats
EXTRA_DIST += \
	tests/install/ctf-2 \
	tests/install/format-1 \
	tests/install/format-1-additions \
	tests/install/install.bash \
	tests/install/make-samples \
	tests/install/programs \
	tests/install/tarball.bats
