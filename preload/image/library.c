#include "preload/image/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"
#include "preload/elf/binding.h"
#include "preload/event/event.h"

#define MAX_LIBRARIES 8

static const struct link_map *unseen[MAX_LIBRARIES];
static size_t unseen_count;

/* No handler may run while muted, or its events would be left out too. */
struct library_quiet library_begin_quiet(void)
{
	struct library_quiet quiet = { lttctf_block_signals(), event_is_muted };

	event_is_muted = true;
	return quiet;
}

void library_end_quiet(struct library_quiet quiet)
{
	event_is_muted = quiet.was_muted;
	lttctf_restore_signals(quiet.signal_mask);
}

const char *library_beside_shim(const char *folder, const char *name)
{
	const struct link_map *shim = _r_debug.r_map;
	static char path[PATH_MAX];
	struct lttctf_string_builder text = lttctf_string_start(path, sizeof(path));

	while (shim && shim->l_ld != _DYNAMIC)
		shim = shim->l_next;
	lttctf_string_add(&text, shim ? shim->l_name : "");
	text.next = basename(path);
	lttctf_string_add(&text, folder);
	lttctf_string_add(&text, name);
	return text.truncated ? NULL : path;
}

const struct link_map *library_load_unseen(const char *name)
{
	const struct link_map *last = NULL;
	struct link_map *library;
	struct library_quiet quiet;
	void *handle;

	/* dlopen() of a loaded library makes an allocation that LeakSanitizer calls a leak. */
	for (library = _r_debug.r_map; library; library = library->l_next) {
		if (strcmp(basename(library->l_name), name) == 0 && binding_is_initial(library))
			return library;
		last = library;
	}
	quiet = library_begin_quiet();
	handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	/* The portable tarball brings a copy, for a machine that has none. */
	if (!handle && !strchr(name, '/') && (name = library_beside_shim("lttctf/", name)) &&
	    *name == '/')
		handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &library) != 0)
		library = NULL;
	/* Clear any error of ours, so that the program does not find it. */
	dlerror();
	while (last && (last = last->l_next) && unseen_count < MAX_LIBRARIES)
		unseen[unseen_count++] = last;
	library_end_quiet(quiet);
	return library;
}

bool library_is_unseen(const struct link_map *object)
{
	for (size_t i = 0; i < unseen_count; i++) {
		if (unseen[i] == object)
			return true;
	}
	return false;
}
