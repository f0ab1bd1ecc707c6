BATS_TESTS += \
	tests/session/chunks.bats \
	tests/session/command.bats \
	tests/session/conditions.bats \
	tests/session/control.bats \
	tests/session/ctf2.bats \
	tests/session/flight.bats \
	tests/session/recovery.bats \
	tests/session/resuming.bats \
	tests/session/saving.bats \
	tests/session/servers.bats \
	tests/session/status.bats \
	tests/session/streaming.bats \
	tests/session/waiting.bats
EXTRA_DIST += \
	tests/session/format-1.session \
	tests/session/format-1.stream.base64 \
	tests/session/frames.py \
	tests/session/request.py \
	tests/session/session.bash
