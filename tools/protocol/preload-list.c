#include "tools/protocol/preload-list.h"

#include "tools/common/buffer.h"

char *preload_list_of_others(void)
{
	char *inherited = xstrdup(getenv("LD_PRELOAD") ?: "");
	struct buffer list = { 0 };
	char *rest;

	for (char *other = strtok_r(inherited, " :", &rest); other;
	     other = strtok_r(NULL, " :", &rest)) {
		if (strcmp(basename(other), SHIM_NAME) != 0) {
			buffer_add_byte(&list, ':');
			buffer_add_text(&list, other);
		}
	}
	buffer_add_byte(&list, '\0');
	free(inherited);
	return list.data;
}
