#include "preload/elf/absent-functions.h"

#include <stddef.h>

#include "preload/elf/dynsym.h"
#include "preload/elf/patch.h"
#include "preload/elf/real-function.h"
#include "preload/elf/segments.h"

/* The wrappers of functions that came after the glibc of this build. */
static const char *const newer_names[] = {
#if !__GLIBC_PREREQ(2, 35)
	"_Fork",
	"close_range",
	"closefrom",
	"epoll_pwait2",
	"execveat",
	"fstat",
	"fstat64",
	"fstatat",
	"fstatat64",
	"lstat",
	"lstat64",
	"mknod",
	"mknodat",
	"pthread_clockjoin_np",
	"pthread_cond_clockwait",
	"pthread_mutex_clocklock",
	"pthread_rwlock_clockrdlock",
	"pthread_rwlock_clockwrlock",
	"sem_clockwait",
	"stat",
	"stat64",
	"tgkill",
#endif
	"pidfd_spawn",
	"pidfd_spawnp",
};

static struct link_map shim;
static struct dl_phdr_info shim_segments;

static void hide(const Elf64_Sym *symbol, void *unused)
{
	(void)unused;
	patch_hide_symbol(&shim_segments, symbol);
}

static void empty_if_absent(const struct dl_phdr_info *object, const char *name, void *const *slot)
{
	if (segments_contain(&shim_segments, *slot) && dynsym_is_hidden(&shim, name))
		patch_word(object, slot, (uintptr_t)*slot, 0);
}

/* Most modules have no weak reference to any of them, and are spared a pass over their relocations.
 */
static bool has_weak_reference(const struct link_map *object)
{
	const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
	const char *strings = dynamic_table(object, DT_STRTAB);
	size_t count = dynsym_import_count(object);

	for (size_t i = 1; i < count; i++) {
		if (symbols[i].st_shndx == SHN_UNDEF &&
		    ELF64_ST_BIND(symbols[i].st_info) == STB_WEAK &&
		    dynsym_is_hidden(&shim, strings + symbols[i].st_name))
			return true;
	}
	return false;
}

/* A program that was built with -pg has its own __gmon_start__(), so this is a constructor too. */
__attribute__((constructor)) void absent_functions_hide(void)
{
	const struct link_map *object = _r_debug.r_map;
	struct dl_phdr_info segments;

	if (shim.l_ld || shim_is_late())
		return;
	while (object->l_ld != _DYNAMIC)
		object = object->l_next;
	shim = *object;
	if (!segments_of(object, &shim_segments))
		return;
	for (size_t i = 0; i < sizeof(newer_names) / sizeof(*newer_names); i++) {
		if (!real_function_find(newer_names[i]))
			dynsym_for_each_version(&shim, newer_names[i], hide, NULL);
	}
	for (object = _r_debug.r_map; object; object = object->l_next) {
		if (has_weak_reference(object) && segments_of(object, &segments))
			patch_for_each_reference(&segments, empty_if_absent);
	}
	patch_finish();
}
