#include "preload/patch/import.h"

#include <string.h>

#include "liblttctf/buffer/lock.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/patch.h"

static const char *wanted_name;
static uintptr_t wanted_wrapper;

static void redirect(const struct dl_phdr_info *module, const char *name, void *const *slot)
{
	if (strcmp(name, wanted_name) == 0)
		patch_word(module, slot, (uintptr_t)*slot, wanted_wrapper);
}

void patch_import(const struct patch_module *module, const char *name, uintptr_t wrapper)
{
	struct lttctf_lock_guard guard;

	/* The program's own function of that name comes before any that the wrapper would find. */
	if (!dynsym_imports(module->object, name) || dynsym_find_function(_r_debug.r_map, name) ||
	    !lttctf_lock(&guard))
		return;
	wanted_name = name;
	wanted_wrapper = wrapper;
	patch_for_each_reference(&module->segments, redirect);
	patch_finish();
	lttctf_unlock(&guard);
}
