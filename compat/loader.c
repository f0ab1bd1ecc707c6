#include "compat/loader.h"

#include <stdatomic.h>
#include <sys/auxv.h>

#include "preload/base/safe-read.h"
#include "preload/elf/binding.h"
#include "preload/elf/segments.h"
#include "preload/image/modules.h"

#define MAX_MODULES 4096

extern __typeof__(compat_find_object) libc_find_object __asm__("_dl_find_object")
	__attribute__((weak));

struct module {
	struct address_range range;
	struct link_map *object;
	const Elf64_Dyn *dynamic;
	void *eh_frame;
	uint64_t fingerprint;
	bool is_initial; /* it can never be unloaded */
};

/* Only the holder of the loader's lock writes, or the only thread. An odd version is in use. */
static struct entry {
	_Atomic unsigned int version;
	struct module module;
} entries[MAX_MODULES];
static _Atomic size_t entry_count;
static bool has_started;

static bool is_used(const struct entry *entry)
{
	return entry->version % 2;
}

static bool describes(const struct entry *entry, const struct link_map *object)
{
	return entry->module.object == object && is_used(entry) &&
	       entry->module.fingerprint == module_fingerprint(object);
}

/* Pairs with the load and the fence in search(). */
static void toggle(struct entry *entry)
{
	entry->version++;
	atomic_thread_fence(memory_order_release);
}

static void add(struct link_map *object)
{
	struct entry *entry = entries;
	struct dl_phdr_info segments;

	while (entry < entries + entry_count && is_used(entry))
		entry++;
	if (entry == entries + MAX_MODULES || !segments_of(object, &segments))
		return;
	entry->module = (struct module){
		.range = segments_extent(&segments),
		.object = object,
		.dynamic = object->l_ld,
		.eh_frame = (void *)segments_range(&segments, PT_GNU_EH_FRAME).start,
		.fingerprint = module_fingerprint(object),
		.is_initial = binding_is_initial(object),
	};
	entry->module.range.start &= -getauxval(AT_PAGESZ);
	toggle(entry);
	entry_count += entry == entries + entry_count;
}

static void read_loaders_list(void)
{
	struct link_map *object;
	struct entry *entry;

	has_started = true;
	for (entry = entries; entry < entries + entry_count; entry++) {
		for (object = _r_debug.r_map; object && !describes(entry, object);)
			object = object->l_next;
		if (!object && is_used(entry))
			toggle(entry);
	}
	for (object = _r_debug.r_map; object; object = object->l_next) {
		for (entry = entries; entry < entries + entry_count && !describes(entry, object);)
			entry++;
		if (entry == entries + entry_count)
			add(object);
	}
}

/* Nothing tells of an unloading. dlclose() unmaps a module before it frees its link map. */
static bool is_still_loaded(const struct module *module)
{
	const struct link_map *object = module->object;

	return safe_can_read((void *)module->range.start, 1) &&
	       safe_can_read(object, sizeof(*object)) && object->l_ld == module->dynamic &&
	       safe_can_read(object->l_prev, sizeof(*object)) && object->l_prev->l_next == object;
}

static struct entry *search(uintptr_t address, struct module *module)
{
	for (struct entry *entry = entries; entry < entries + entry_count; entry++) {
		/* This load and the fence pair with toggle(). */
		unsigned int version = atomic_load_explicit(&entry->version, memory_order_acquire);

		*module = entry->module;
		atomic_thread_fence(memory_order_acquire);
		if (version % 2 && address >= module->range.start && address < module->range.end &&
		    entry->version == version && (module->is_initial || is_still_loaded(module)))
			return entry;
	}
	return NULL;
}

int compat_find_object(void *address, struct dl_find_object *found)
{
	struct module module;

	if (libc_find_object)
		return libc_find_object(address, found);
	/* This is before the shim's own initialization, so the list cannot change. */
	if (!has_started)
		read_loaders_list();
	if (!search((uintptr_t)address, &module))
		return -1;
	*found = (struct dl_find_object){ .dlfo_map_start = (void *)module.range.start,
					  .dlfo_map_end = (void *)module.range.end,
					  .dlfo_link_map = module.object,
					  .dlfo_eh_frame = module.eh_frame };
	return 0;
}

void compat_on_module_init(void *address)
{
	struct module module;
	struct entry *entry;

	if (libc_find_object)
		return;
	entry = search((uintptr_t)address, &module);
	if (entry && module.is_initial)
		return;
	/* So this is dlopen(), with the lock. The entry may be of an earlier file of this name. */
	if (entry)
		toggle(entry);
	read_loaders_list();
}
