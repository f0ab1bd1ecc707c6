#include "preload/image/allocators.h"

#include <dlfcn.h>
#include <string.h>

#include "preload/elf/dynsym.h"
#include "preload/elf/patch.h"
#include "preload/elf/real-function.h"
#include "preload/elf/segments.h"
#include "preload/image/allocator-hooks.h"
#include "preload/image/notices.h"

/* The one that is being patched. The process lock guards it. */
static struct {
	const struct link_map *module;
	struct dl_phdr_info segments;
	struct address_range range;
	const struct link_map *caller;
	bool may_call_inside;
	bool has_failed;
} allocator;

static bool has_hooks;

static const struct link_map *module_at(void *address)
{
	struct dl_find_object found;

	return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map : NULL;
}

static bool is_in_shim(void *address)
{
	const struct link_map *module = module_at(address);

	return module && module->l_ld == _DYNAMIC;
}

static const struct allocator_hook *hook_named(const char *name)
{
	for (const struct allocator_hook *hook = allocator_hooks; has_hooks && hook->name; hook++) {
		if (*hook->real && hook->name[0] == name[0] && strcmp(hook->name, name) == 0)
			return hook;
	}
	return NULL;
}

bool allocators_have(const char *name)
{
	return hook_named(name);
}

static const struct link_map *first_to_define(const char *name)
{
	const struct link_map *module = _r_debug.r_map;

	while (module && (module->l_ld == _DYNAMIC || !dynsym_find_function(module, name)))
		module = module->l_next;
	return module;
}

bool allocators_call_inside(const struct link_map *object, const char *name)
{
	const struct allocator_hook *hook = hook_named(name);

	/* A library may also make malloc() out of an allocator's functions. */
	if (hook)
		return module_at(*hook->real) == first_to_define(name) &&
		       (object == first_to_define(name) ||
			(object->l_prev && object == first_to_define("malloc")));
	/* jemalloc's operators use these. */
	return has_hooks &&
	       (strcmp(name, "malloc") == 0 || strcmp(name, "free") == 0 ||
		strcmp(name, "aligned_alloc") == 0) &&
	       dynsym_find_function(object, "mallocx") && object == first_to_define(name);
}

void *allocators_hook_for(const struct link_map *object, const char *name, void *function)
{
	const struct allocator_hook *hook = hook_named(name);

	return hook && *hook->real == function && !allocators_call_inside(object, name) ?
		       hook->hook :
		       NULL;
}

static void patch(const struct dl_phdr_info *object, const void *word, uintptr_t new)
{
	uintptr_t old = *(const uintptr_t *)word;

	allocator.has_failed |= old != new && !patch_word(object, word, old, new);
}

/* The allocator's calls of itself are bound to the real functions, even in slots that are lazy. */
static void redirect_reference(const struct dl_phdr_info *object, const char *name,
			       void *const *slot)
{
	uintptr_t value = (uintptr_t)*slot;
	bool is_to_allocator = value >= allocator.range.start && value < allocator.range.end;
	const struct link_map *module = allocator.caller;
	void *function;

	if (!is_to_allocator && !allocator.may_call_inside)
		return;
	if (allocator.may_call_inside && allocators_call_inside(module, name))
		function = segments_contain(object, *slot) || is_in_shim(*slot) ?
				   dynsym_find_function(allocator.module, name) :
				   NULL;
	else
		function = allocators_hook_for(module, name, *slot);
	if (function)
		patch(object, slot, (uintptr_t)function);
}

static void redirect_definition(const Elf64_Sym *symbol, void *context)
{
	const struct allocator_hook *hook = context;

	if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
		allocator.has_failed = true;
	else if (dynsym_address(allocator.module, symbol) == *hook->real)
		patch(&allocator.segments, &symbol->st_value,
		      (uintptr_t)hook->hook - allocator.module->l_addr);
}

static void redirect(void)
{
	const struct link_map *provider = first_to_define("malloc");
	struct dl_phdr_info object;

	allocator.range = segments_range(&allocator.segments, PT_LOAD);
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		allocator.caller = map;
		allocator.may_call_inside = map == allocator.module || map == provider;
		if (segments_of(map, &object))
			patch_for_each_reference(&object, redirect_reference);
	}
	for (const struct allocator_hook *hook = allocator_hooks; hook->name; hook++) {
		if (*hook->real && segments_contain(&allocator.segments, *hook->real))
			dynsym_for_each_version(allocator.module, hook->name, redirect_definition,
						(void *)hook);
	}
	patch_finish();
}

/* Returns whether there is anything to patch. */
static bool find_functions(void)
{
	bool has_found = false;

	for (const struct allocator_hook *hook = allocator_hooks; hook->name; hook++) {
		void *function = dynsym_find_function(allocator.module, hook->name);

		if (!function || !segments_contain(&allocator.segments, function))
			continue;
		/* A hook serves one library, for as long as that is loaded. */
		if (*hook->real && *hook->real != function && module_at(*hook->real)) {
			allocator.has_failed = true;
			continue;
		}
		*hook->real = function;
		has_found = has_hooks = true;
	}
	return has_found;
}

void allocators_watch(const struct lttctf_owner *process, const struct link_map *module)
{
	/* The program calls its own functions directly. */
	if (!module->l_prev)
		return;
	allocator.module = module;
	allocator.has_failed = false;
	if (!module_is_allocator(module))
		allocator.has_failed = strncmp(basename(module->l_name), "libjemalloc",
					       strlen("libjemalloc")) == 0;
	else if (segments_of(module, &allocator.segments) && find_functions() && !shim_is_late())
		redirect();
	if (allocator.has_failed && allocations_are_recorded())
		notice_add(
			process,
			"may call functions of its allocator that cannot be traced; run it with only one allocator, whose names have the usual prefix");
}
