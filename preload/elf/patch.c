#include "preload/elf/patch.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "liblttctf/shared/sys.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/segments.h"

#define MAX_WRITABLE_PAGES 32

/* These stay writable for the next patch, since a change of protection costs microseconds. */
static struct page {
	uintptr_t start;
	int protection;
	bool was_writable;
} writable_pages[MAX_WRITABLE_PAGES];
static size_t writable_count;
/* A child that another thread forks meanwhile finds it set, and must not trust the list. */
static atomic_bool is_finishing;

static void for_each_in_table(const struct dl_phdr_info *object, Elf64_Sxword tag,
			      Elf64_Sxword size_tag, patch_callback *callback)
{
	struct link_map map = segments_link_map(object);
	const Elf64_Rela *relocations = dynamic_table(&map, tag);
	const Elf64_Sym *symbols = dynamic_table(&map, DT_SYMTAB);
	const char *strings = dynamic_table(&map, DT_STRTAB);
	size_t count = relocations && symbols && strings ?
			       dynamic_value(&map, size_tag) / sizeof(*relocations) :
			       0;

	for (size_t i = 0; i < count; i++) {
		size_t index = ELF64_R_SYM(relocations[i].r_info);
		void *const *slot = (void *)(map.l_addr + relocations[i].r_offset);

		if (index && (uintptr_t)slot % sizeof(*slot) == 0)
			callback(object, strings + symbols[index].st_name, slot);
	}
}

void patch_for_each_reference(const struct dl_phdr_info *object, patch_callback *callback)
{
	for_each_in_table(object, DT_RELA, DT_RELASZ, callback);
	for_each_in_table(object, DT_JMPREL, DT_PLTRELSZ, callback);
}

int patch_protection(const struct dl_phdr_info *object, const void *address)
{
	const Elf64_Phdr *segment = segments_find(object, PT_LOAD, (uintptr_t)address);

	if (!segment)
		return PROT_NONE;
	/* The loader rounds both ends of this segment down to a page. */
	if (segments_find(object, PT_GNU_RELRO, (uintptr_t)address | (getauxval(AT_PAGESZ) - 1)))
		return PROT_READ;
	return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
	       (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

void patch_finish(void)
{
	is_finishing = true;
	for (size_t i = 0; i < writable_count; i++) {
		if (!writable_pages[i].was_writable)
			lttctf_sys(SYS_mprotect, writable_pages[i].start, getauxval(AT_PAGESZ),
				   writable_pages[i].protection);
	}
	writable_count = 0;
	is_finishing = false;
}

static bool make_writable(uintptr_t start, int protection)
{
	bool is_writable;

	if (is_finishing)
		patch_finish();
	for (size_t i = 0; i < writable_count; i++) {
		if (writable_pages[i].start == start)
			return true;
	}
	if (writable_count == MAX_WRITABLE_PAGES)
		patch_finish();
	/* A program that patches its own slots may have left the page so, and rely on that. */
	is_writable = lttctf_populate((void *)start, 1);
	if (!is_writable &&
	    lttctf_sys(SYS_mprotect, start, getauxval(AT_PAGESZ), protection | PROT_WRITE) < 0)
		return false;
	writable_pages[writable_count] = (struct page){ start, protection, is_writable };
	atomic_signal_fence(memory_order_seq_cst);
	writable_count++;
	return true;
}

bool patch_protected_word(const void *address, int protection, uint64_t old, uint64_t new)
{
	uintptr_t page = (uintptr_t)address & -getauxval(AT_PAGESZ);

	if (protection == PROT_NONE ||
	    (!(protection & PROT_WRITE) && !make_writable(page, protection)))
		return false;
	/* Publishes what the new function reads. A call through the word depends on its load. */
	return __atomic_compare_exchange_n((uint64_t *)address, &old, new, false, __ATOMIC_RELEASE,
					   __ATOMIC_RELAXED);
}

bool patch_word(const struct dl_phdr_info *object, const void *address, uint64_t old, uint64_t new)
{
	return patch_protected_word(address, patch_protection(object, address), old, new);
}

bool patch_hide_symbol(const struct dl_phdr_info *object, const Elf64_Sym *symbol)
{
	Elf64_Sym hidden = *symbol;
	uint64_t old;
	uint64_t new;

	hidden.st_other = STV_HIDDEN;
	memcpy(&old, symbol, sizeof(old));
	memcpy(&new, &hidden, sizeof(new));
	return patch_word(object, symbol, old, new);
}
