#include "preload/patch/stub-library.h"

#include <stddef.h>

#include "preload/elf/dynsym.h"
#include "preload/image/library.h"

uint8_t *stub_library;

static const struct link_map *load(void)
{
	const char *path = library_beside_shim("", STUB_LIBRARY_NAME);

	return path ? library_load_unseen(path) : NULL;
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
