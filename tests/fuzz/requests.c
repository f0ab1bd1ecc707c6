/* Any messages on the daemon's socket. In the input, a newline ends each. */
#include "tests/fuzz/daemon-rig.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *end = (const char *)data + size;
	struct rig rig;

	rig_open(&rig);
	for (const char *at = (const char *)data; at < end && !rig.daemon.is_ending;) {
		const char *stop = memchr(at, '\n', end - at) ?: end;
		struct pairs request = { 0 };

		if (pairs_decode(&request, at, stop - at))
			rig_ask(&rig, request);
		else
			pairs_free(&request);
		at = stop + 1;
	}
	rig_close(&rig);
	return 0;
}
