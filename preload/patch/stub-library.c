#include "preload/patch/stub-library.h"

#include <limits.h>
#include <string.h>

#include "liblttctf/shared/string-builder.h"
#include "preload/elf/dynsym.h"
#include "preload/image/library.h"

uint8_t *stub_library;

/* It is installed beside the shim. */
static const struct link_map *load(void)
{
	const struct link_map *shim = _r_debug.r_map;
	static char path[PATH_MAX];
	struct lttctf_string_builder text = lttctf_string_start(path, sizeof(path));

	while (shim && shim->l_ld != _DYNAMIC)
		shim = shim->l_next;
	lttctf_string_add(&text, shim ? shim->l_name : "");
	text.next = basename(path);
	lttctf_string_add(&text, STUB_LIBRARY_NAME);
	return text.truncated ? NULL : library_load_unseen(path);
}

void *stub_library_function(const char *name)
{
	static const struct link_map *library;
	static bool has_tried;

	if (!has_tried) {
		has_tried = true;
		library = load();
	}
	return library ? dynsym_find_function(library, name) : NULL;
}

uint8_t *stub_library_load(void)
{
	uint8_t *(*find)(void) = stub_library ? NULL : stub_library_function("lttctf_stubs");

	if (find)
		stub_library = find();
	return stub_library;
}
