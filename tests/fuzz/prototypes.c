/* Any text as a list of prototypes for --call. */
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "tools/common/alloc.h"
#include "tools/ctl/call/prototype.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = must_have(strndup((const char *)data, size));
	struct prototype_list list = { 0 };
	char *error = prototype_list_add(&list, "input", text);

	for (size_t i = 1; !error && i < list.count; i++) {
		if (strcmp(list.items[i - 1].name, list.items[i].name) >= 0)
			abort();
	}
	prototype_list_free(&list);
	free(error);
	free(text);
	return 0;
}
