#include "preload/patch/patcher.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/single_threaded.h>

#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/absolute-path.h"
#include "preload/elf/dynsym.h"
#include "preload/event/event.h"
#include "preload/image/library.h"
#include "preload/image/modules.h"
#include "preload/image/notices.h"
#include "preload/patch/foreign.h"
#include "preload/patch/stub.h"
#include "preload/patch/vectors.h"

#define MAX_PATCHERS 4

/* Each has a page, which is little beside the module itself. */
struct seen_module {
	struct seen_module *next;
	const struct link_map *object;
	uint64_t fingerprint;
	struct patch_memory *memory;
	bool has_begun; /* it has called the load hook, which it does once in each load */
};

static const struct patcher *active[MAX_PATCHERS];
static size_t active_count;
static size_t initial_count;
/* Only those that were loaded later. The loader's lock guards it. */
static struct seen_module *seen;

/* Returns the memory that the module now needs. */
static struct patch_memory *patch_module(const struct link_map *object, bool may_be_running)
{
	static char path[PATH_TEXT_SIZE];
	struct patch_module module = { object, .path = path, .may_be_running = may_be_running };
	bool is_written;

	if (object->l_ld == _DYNAMIC || library_is_unseen(object) ||
	    (object->l_prev && object->l_addr == getauxval(AT_SYSINFO_EHDR)) ||
	    !segments_of(object, &module.segments))
		return NULL;
	module.range = segments_range(&module.segments, PT_LOAD);
	if (object->l_prev)
		path_make_absolute(path, object->l_name);
	else
		path_of_executable(path);
	foreign_threads_watch(&module);
	for (size_t i = 0; i < active_count; i++)
		active[i]->patch(&module);
	is_written = patch_stubs_seal(&module) && patch_module_write(&module);
	for (size_t i = 0; i < active_count; i++) {
		if (active[i]->finish)
			active[i]->finish(&module, is_written);
	}
	patch_module_close(&module);
	return module.memory;
}

static void start(const struct patcher *const *patchers)
{
	const struct link_map *object;
	struct library_quiet quiet;

	for (; *patchers && active_count < MAX_PATCHERS; patchers++) {
		if ((*patchers)->start())
			active[active_count++] = *patchers;
	}
	if (!active_count)
		return;
	quiet = library_begin_quiet();
	patch_vectors_init();
	foreign_threads_init();
	for (object = _r_debug.r_map; object; object = object->l_next)
		initial_count += !library_is_unseen(object);
	object = _r_debug.r_map;
	for (size_t i = 0; object && i < initial_count; object = object->l_next) {
		i += !library_is_unseen(object);
		patch_module(object, !__libc_single_threaded);
	}
	library_end_quiet(quiet);
}

void patchers_start(const struct patcher *const *patchers)
{
	static bool has_started;
	int saved_errno = errno;

	if (has_started || event_is_muted)
		return;
	has_started = true;
	start(patchers);
	errno = saved_errno;
}

static const struct link_map *last_initial(const struct link_map *stop_at)
{
	const struct link_map *object = _r_debug.r_map;

	for (size_t i = 1; i < initial_count && object != stop_at && object->l_next;) {
		object = object->l_next;
		i += !library_is_unseen(object);
	}
	return object;
}

static bool describes(const struct seen_module *module, const struct link_map *object)
{
	return module->object == object && module->fingerprint == module_fingerprint(object);
}

static void forget_unloaded(const struct link_map *caller)
{
	for (struct seen_module **link = &seen; *link;) {
		struct seen_module *module = *link;
		const struct link_map *object = _r_debug.r_map;

		while (object && !describes(module, object))
			object = object->l_next;
		if (object && !(object == caller && module->has_begun)) {
			link = &module->next;
			continue;
		}
		*link = module->next;
		patch_memory_free(module->memory);
		lttctf_unmap(module, sizeof(*module), false);
	}
}

static struct seen_module *find(const struct link_map *object)
{
	struct seen_module *module = seen;

	while (module && !describes(module, object))
		module = module->next;
	return module;
}

static struct seen_module *find_or_patch(const struct link_map *object)
{
	struct seen_module *module = find(object);

	if (module)
		return module;
	module = lttctf_map_private(sizeof(*module));
	if (!module)
		return NULL;
	*module = (struct seen_module){ seen, object, module_fingerprint(object), NULL, false };
	seen = module;
	/* One that calls the hook has not run yet, or we would know it. Any other may have. */
	module->memory = patch_module(object, !__libc_single_threaded &&
						      !dynsym_imports(object, "__gmon_start__"));
	return module;
}

void patchers_on_module_init(void *address)
{
	const struct link_map *object;
	struct dl_find_object caller;
	struct library_quiet quiet;

	if (!active_count || event_is_muted || _dl_find_object(address, &caller) < 0)
		return;
	/* The first modules start without the loader's lock, while a thread may be loading more. */
	object = last_initial(caller.dlfo_link_map);
	if (object == caller.dlfo_link_map)
		return;
	quiet = library_begin_quiet();
	forget_unloaded(caller.dlfo_link_map);
	while ((object = object->l_next)) {
		struct seen_module *module = find_or_patch(object);

		if (module && object == caller.dlfo_link_map)
			module->has_begun = true;
	}
	library_end_quiet(quiet);
}

/* With other threads, the list of modules could change meanwhile. */
__attribute__((destructor)) static void tell_of_unpatched(void)
{
	const struct link_map *object;
	char notice[NAME_MAX + 200];
	struct lttctf_string_builder text = lttctf_string_start(notice, sizeof(notice));

	if (!active_count || !__libc_single_threaded)
		return;
	object = last_initial(NULL)->l_next;
	while (object && (library_is_unseen(object) || find(object)))
		object = object->l_next;
	if (!object)
		return;
	lttctf_string_add(&text, "loaded ");
	lttctf_string_add(&text, basename(object->l_name));
	lttctf_string_add(&text,
			  " unnoticed, so its system calls, functions and probes are not "
			  "recorded; link it without -nostartfiles, and the program without -pg");
	notice_tell(notice);
}
