/* Any text as a session file. What is accepted must be accepted again once it has been saved. */
#include "tools/ctl/session/session-file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pairs settings = { 0 };
	struct pairs again = { 0 };
	struct buffer saved = { 0 };
	char *error = session_file_parse("input", (const char *)data, size, &settings);

	if (!error) {
		session_file_format(&settings, &saved);
		if (session_file_parse("saved", saved.data, saved.size, &again) ||
		    again.count != settings.count)
			abort();
	}
	pairs_free(&settings);
	pairs_free(&again);
	free(saved.data);
	free(error);
	return 0;
}
