#include "preload/image/cxx-new-delete.h"

#include <string.h>

#include "preload/elf/dynsym.h"
#include "preload/elf/patch.h"
#include "preload/elf/real-function.h"
#include "preload/elf/segments.h"

#define PLAIN_NEW "_Znwm"
#define NOTHROW "RKSt9nothrow_t"
#define ALIGNED "St11align_val_t"
#define FORMS_OF_NEW(name) name, name NOTHROW, name ALIGNED, name ALIGNED NOTHROW
#define FORMS_OF_DELETE(name) FORMS_OF_NEW(name), name "m", name "m" ALIGNED

static const char *const names[] = {
	FORMS_OF_NEW(PLAIN_NEW),
	FORMS_OF_NEW("_Znam"),
	FORMS_OF_DELETE("_ZdlPv"),
	FORMS_OF_DELETE("_ZdaPv"),
};

#define OPERATOR_COUNT (sizeof(names) / sizeof(*names))

static struct route {
	uintptr_t from;
	uintptr_t to; /* 0 unless both libraries have the operator */
	const Elf64_Sym *symbol;
} routes[OPERATOR_COUNT];

static void save_symbol(const Elf64_Sym *symbol, void *route)
{
	((struct route *)route)->symbol = symbol;
}

static void find_route(const struct link_map *allocator, const char *name, struct route *route)
{
	route->from = (uintptr_t)dynsym_find_function(allocator, name);
	dynsym_for_each_version(allocator, name, save_symbol, route);
	if (!route->symbol || ELF64_ST_TYPE(route->symbol->st_info) != STT_FUNC)
		return;
	for (const struct link_map *map = allocator->l_next; map && !route->to; map = map->l_next) {
		if (dynsym_find_function(map, "__cxa_throw"))
			route->to = (uintptr_t)dynsym_find_function(map, name);
	}
}

/* Patches the symbol table, for the references that the loader has yet to bind. */
static bool redirect_definitions(const struct link_map *allocator)
{
	struct dl_phdr_info object;
	bool is_done = segments_of(allocator, &object);

	for (size_t i = 0; is_done && i < OPERATOR_COUNT; i++) {
		struct route *route = &routes[i];

		find_route(allocator, names[i], route);
		if (route->from)
			is_done = route->to &&
				  (shim_is_late() || patch_word(&object, &route->symbol->st_value,
								route->symbol->st_value,
								route->to - allocator->l_addr));
	}
	return is_done;
}

void *cxx_new_delete_route(const char *name, void *function)
{
	for (size_t i = 0; i < OPERATOR_COUNT; i++) {
		if (routes[i].to && strcmp(name, names[i]) == 0 &&
		    (uintptr_t)function == routes[i].from)
			return (void *)routes[i].to;
	}
	return function;
}

static void redirect_reference(const struct dl_phdr_info *object, const char *name,
			       void *const *slot)
{
	void *function = cxx_is_new_or_delete(name) ? *slot : NULL;
	void *route = function ? cxx_new_delete_route(name, function) : NULL;

	if (route != function)
		patch_word(object, slot, (uintptr_t)function, (uintptr_t)route);
}

static bool redirect(const struct link_map *allocator)
{
	bool is_done = redirect_definitions(allocator);
	struct dl_phdr_info object;

	if (shim_is_late())
		return is_done;
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		if (segments_of(map, &object))
			patch_for_each_reference(&object, redirect_reference);
	}
	patch_finish();
	return is_done;
}

bool cxx_new_delete_redirect(void)
{
	void *function;
	const struct link_map *allocator = real_function_object("malloc", &function);

	if (!allocator || !dynsym_find_function(allocator, PLAIN_NEW) ||
	    real_function_object(PLAIN_NEW, &function) != allocator)
		return true;
	/* Leave other allocators alone: a sanitizer, for one, must tell new from malloc(). */
	if ((dynsym_find_function(allocator, "mallctl") ||
	     dynsym_find_function(allocator, "tc_malloc")) &&
	    redirect(allocator))
		return true;
	return !dynsym_imports(_r_debug.r_map, PLAIN_NEW);
}
