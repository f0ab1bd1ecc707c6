#include "preload/image/cxx-new-size.h"

#include <string.h>

#include "liblttctf/shared/sys.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/patch.h"
#include "preload/elf/segments.h"
#include "preload/image/notices.h"

/* The forms for arrays and those that do not throw call these two. */
enum { PLAIN, ALIGNED, OPERATOR_COUNT };

LTTCTF_THREAD_LOCAL uint32_t cxx_new_padding;

static const char *const names[] = { [PLAIN] = "_Znwm", [ALIGNED] = "_ZnwmSt11align_val_t" };

/* The plain form ignores a second argument. */
typedef void *new_function(size_t size, size_t alignment);

static new_function *real[OPERATOR_COUNT];

static __attribute__((noinline)) void *padded_new(new_function *function, size_t size,
						  size_t alignment)
{
	size_t padding = lttctf_round_up(size ? size : 1, alignment) - size;
	void *block;

	/* A size that cannot be rounded is refused before the allocator would take the padding. */
	cxx_new_padding = padding <= UINT32_MAX && size <= PTRDIFF_MAX ? padding : 0;
	block = function(size, alignment);
	cxx_new_padding = 0;
	return block;
}

static void *plain_new(size_t size, size_t unused)
{
	return size ? real[PLAIN](size, unused) : padded_new(real[PLAIN], size, 1);
}

static void *aligned_new(size_t size, size_t alignment)
{
	/* A bad alignment throws before any allocation, which would leave the padding set. */
	if (!alignment || alignment & (alignment - 1))
		return real[ALIGNED](size, alignment);
	return padded_new(real[ALIGNED], size, alignment);
}

static new_function *const hooks[] = { [PLAIN] = plain_new, [ALIGNED] = aligned_new };

static void save_symbol(const Elf64_Sym *symbol, void *saved)
{
	*(const Elf64_Sym **)saved = symbol;
}

/* Patches the symbol table, for the references that the loader has yet to bind. */
static void redirect_definition(const struct link_map *library, const struct dl_phdr_info *object,
				size_t form)
{
	const Elf64_Sym *symbol = NULL;

	dynsym_for_each_version(library, names[form], save_symbol, &symbol);
	if (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
		return;
	real[form] = (new_function *)dynsym_address(library, symbol);
	patch_word(object, &symbol->st_value, symbol->st_value,
		   (uintptr_t)hooks[form] - library->l_addr);
}

static void redirect_reference(const struct dl_phdr_info *object, const char *name,
			       void *const *slot)
{
	for (size_t i = 0; i < OPERATOR_COUNT; i++) {
		if (real[i] && *slot == (void *)real[i] && strcmp(name, names[i]) == 0)
			patch_word(object, slot, (uintptr_t)real[i], (uintptr_t)hooks[i]);
	}
}

/* Not a copy inside another module, which may have operators of its own. */
static bool is_cxx_library(const struct link_map *module)
{
	const char *slash = strrchr(module->l_name, '/');
	const char *name = slash ? slash + 1 : module->l_name;

	return (strncmp(name, "libstdc++.", strlen("libstdc++.")) == 0 ||
		strncmp(name, "libc++", strlen("libc++")) == 0) &&
	       dynsym_find_function(module, names[PLAIN]);
}

void cxx_new_size_watch(const struct link_map *module)
{
	struct dl_phdr_info object;

	if (real[PLAIN] || !is_cxx_library(module) || !allocations_are_recorded() ||
	    !segments_of(module, &object))
		return;
	for (size_t i = 0; i < OPERATOR_COUNT; i++)
		redirect_definition(module, &object, i);
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		if (segments_of(map, &object))
			patch_for_each_reference(&object, redirect_reference);
	}
	patch_finish();
}

void *cxx_new_size_hook_for(const char *name, void *function)
{
	struct dl_find_object found;

	for (size_t i = 0; i < OPERATOR_COUNT; i++) {
		if (strcmp(name, names[i]) != 0)
			continue;
		if (!real[i] && _dl_find_object(function, &found) == 0 &&
		    is_cxx_library(found.dlfo_link_map))
			real[i] = function;
		return function == (void *)real[i] ? hooks[i] : NULL;
	}
	return NULL;
}
