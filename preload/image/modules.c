#include "preload/image/modules.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include "liblttctf/process/journal.h"
#include "liblttctf/process/process.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/absolute-path.h"
#include "preload/elf/segments.h"
#include "preload/event/wrap.h"
#include "preload/image/allocators.h"
#include "preload/image/cxx-new-size.h"

#define MODULES_PER_MAPPING 32

/* A copy of all that a child's journal needs, since the loader may be freeing its own data. */
struct module {
	struct module *next;
	const struct link_map *object;
	uint64_t fingerprint;
	uintptr_t base;
	struct address_range range;
	char build_id[BUILD_ID_TEXT_SIZE];
	char path[PATH_TEXT_SIZE];
};

_Atomic uint64_t modules_unloaded;

static struct module *loaded;
static struct module *free_list;

/* clang-format off */
#define LOAD_FIELDS POINTER("base", module->base) POINTER("start", module->range.start) \
	INT("size", size_t, module->range.end - module->range.start) \
	STRING("path", module->path) STRING("build_id", module->build_id)
#define UNLOAD_FIELDS POINTER("start", module->range.start) STRING("path", module->path)
/* clang-format on */

DEFINE_SITE(load_site, "lttctf:module_load", JOURNAL, POINT, LOAD_FIELDS)
DEFINE_SITE(unload_site, "lttctf:module_unload", JOURNAL, POINT, UNLOAD_FIELDS)

uint64_t module_fingerprint(const struct link_map *object)
{
	uint64_t hash = (uintptr_t)object->l_ld;

	for (const char *letter = object->l_name; *letter; letter++)
		hash = (hash ^ (unsigned char)*letter) * UINT64_C(0x100000001b3);
	return hash;
}

static struct module *alloc_module(void)
{
	static struct module *mapping;
	static size_t unused;
	struct module *module = free_list;

	if (module) {
		free_list = module->next;
		return module;
	}
	if (!unused) {
		mapping = lttctf_map_private(MODULES_PER_MAPPING * sizeof(*module));
		if (!mapping)
			return NULL;
		atomic_signal_fence(memory_order_seq_cst);
		unused = MODULES_PER_MAPPING;
	}
	return &mapping[--unused];
}

/* Before an attach, the program may have left the directory that a relative name starts from. */
static bool find_mapped_path(const struct dl_phdr_info *segments, char path[PATH_TEXT_SIZE])
{
	uintptr_t page_size = getauxval(AT_PAGESZ);
	uintptr_t start = segments_range(segments, PT_LOAD).start;
	const Elf64_Phdr *first = segments_find(segments, PT_LOAD, start);

	return first && path_of_mapping(path, start & -page_size,
					lttctf_round_up(start + first->p_filesz, page_size));
}

static void find_path(const struct link_map *object, const struct dl_phdr_info *segments,
		      char path[PATH_TEXT_SIZE])
{
	/* The vDSO has a name but no file. */
	if (!object->l_prev)
		path_of_executable(path);
	else if (object->l_addr == getauxval(AT_SYSINFO_EHDR))
		path_copy(path, object->l_name);
	else if (object->l_name[0] == '/' || !lttctf_process.is_attached ||
		 !find_mapped_path(segments, path))
		path_make_absolute(path, object->l_name);
}

static void add_module(const struct lttctf_owner *process, const struct link_map *object,
		       struct module **end)
{
	struct dl_phdr_info segments;
	struct module *module = segments_of(object, &segments) ? alloc_module() : NULL;

	if (!module)
		return;
	module->next = NULL;
	module->object = object;
	module->fingerprint = module_fingerprint(object);
	module->base = object->l_addr;
	module->range = segments_extent(&segments);
	segments_build_id(&segments, module->build_id);
	find_path(object, &segments, module->path);
	/* Finish it before listing it, since a child may be forked meanwhile. */
	atomic_signal_fence(memory_order_seq_cst);
	*end = module;
	lttctf_journal_add(process, load_site(), SLOTS(LOAD_FIELDS));
}

static void free_at(struct module **link)
{
	struct module *module = *link;

	*link = module->next;
	modules_unloaded++;
	module->next = free_list;
	atomic_signal_fence(memory_order_seq_cst);
	free_list = module;
}

static void remove_at(const struct lttctf_owner *process, struct module **link)
{
	const struct module *module = *link;

	free_at(link);
	lttctf_journal_add(process, unload_site(), SLOTS(UNLOAD_FIELDS));
}

void modules_forget_all(void)
{
	while (loaded)
		free_at(&loaded);
}

static bool describes(const struct module *module, const struct link_map *object)
{
	return module->object == object && module->fingerprint == module_fingerprint(object);
}

/* Both lists are in the order of loading, and the loader only ever appends to its own. */
void modules_scan(const struct lttctf_owner *process)
{
	const struct link_map *object = _r_debug.r_map;
	struct module **link = &loaded;

	while (*link) {
		const struct link_map *same = object;

		while (same && !describes(*link, same))
			same = same->l_next;
		if (same) {
			object = same->l_next;
			link = &(*link)->next;
		} else {
			remove_at(process, link);
		}
	}
	for (; object; object = object->l_next) {
		add_module(process, object, link);
		allocators_watch(process, object);
		if (!shim_is_late())
			cxx_new_size_watch(object);
		if (*link)
			link = &(*link)->next;
	}
}

void modules_record_all(const struct lttctf_owner *process)
{
	for (const struct module *module = loaded; module; module = module->next)
		lttctf_journal_add(process, load_site(), SLOTS(LOAD_FIELDS));
}

static bool is_known(const struct link_map *object)
{
	for (const struct module *module = loaded; module; module = module->next) {
		if (describes(module, object))
			return true;
	}
	return false;
}

/* An unknown module is in dlopen(), so this thread holds the lock on the loader's list. */
void modules_on_init(void *address)
{
	struct lttctf_lock_guard guard;
	struct dl_find_object caller;

	if (_dl_find_object(address, &caller) < 0 || !lttctf_process_lock(&guard))
		return;
	if (lttctf_process.control && !lttctf_process.is_stopped && !is_known(caller.dlfo_link_map))
		modules_scan(&lttctf_process.identity);
	lttctf_unlock(&guard);
}

/* The loader's list may be changing now, so each module is only looked up by its address. */
static void forget_unloaded(void)
{
	struct lttctf_lock_guard guard;
	struct dl_find_object found;

	if (!lttctf_process_lock(&guard))
		return;
	for (struct module **link = &loaded; *link;) {
		if (_dl_find_object((void *)(*link)->range.start, &found) == 0 &&
		    found.dlfo_link_map == (*link)->object)
			link = &(*link)->next;
		else
			remove_at(&lttctf_process.identity, link);
	}
	lttctf_unlock(&guard);
}

WRAPPER(int, dlclose, void *handle)
{
	int result = REAL_FUNCTION(dlclose)(handle);

	forget_unloaded();
	return result;
}
