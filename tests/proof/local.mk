# That each event is stored once or counted: models, single steps and kills.
BATS_TESTS += tests/proof/accounting.bats tests/proof/model.bats tests/proof/steps.bats
SOAK_TESTS += tests/proof/soak.bats
EXTRA_DIST += \
	tests/proof/accounting.py \
	tests/proof/emit_log.py \
	tests/proof/kills.py \
	tests/proof/proof.bash \
	tests/proof/ring.pml \
	tests/proof/rounds.py

check_PROGRAMS += tests/proof/emitters tests/proof/stepper
EMIT_LOG_SOURCES = tests/proof/programs/emit-log.c tests/proof/programs/emit-log.h

tests_proof_emitters_SOURCES = tests/proof/programs/emitters.c $(EMIT_LOG_SOURCES)
tests_proof_emitters_LDADD = liblttctf.la
tests_proof_emitters_LDFLAGS = $(NO_WRAPPER)

tests_proof_stepper_SOURCES = tests/proof/programs/stepper.c $(EMIT_LOG_SOURCES)
tests_proof_stepper_LDADD = liblttctf.la
# Bound at once, or each child would step through the dynamic linker.
tests_proof_stepper_LDFLAGS = $(NO_WRAPPER) -Wl,-z,now
