#include "preload/elf/patch.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "liblttctf/shared/sys.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/segments.h"

#define MOST_OPEN_PAGES 32

/* Left writable for the next word, since a change of protection costs microseconds. */
static struct {
	uintptr_t start;
	int protection;
} open_pages[MOST_OPEN_PAGES];
static size_t open_count;

static void visit_table(const struct dl_phdr_info *object, Elf64_Sxword tag, Elf64_Sxword size_tag,
			object_visitor *visit)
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
			visit(object, strings + symbols[index].st_name, slot);
	}
}

void object_visit_references(const struct dl_phdr_info *object, object_visitor *visit)
{
	visit_table(object, DT_RELA, DT_RELASZ, visit);
	visit_table(object, DT_JMPREL, DT_PLTRELSZ, visit);
}

static int protection_of(const struct dl_phdr_info *object, const Elf64_Phdr *segment,
			 uintptr_t last_byte_of_page)
{
	/* The loader rounds both ends of this segment down to a page. */
	if (segments_find(object, PT_GNU_RELRO, last_byte_of_page))
		return PROT_READ;
	return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
	       (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

void object_protect_again(void)
{
	for (size_t i = 0; i < open_count; i++)
		lttctf_sys(SYS_mprotect, open_pages[i].start, getauxval(AT_PAGESZ),
			   open_pages[i].protection);
	open_count = 0;
}

static bool open_page(uintptr_t start, int protection)
{
	for (size_t i = 0; i < open_count; i++) {
		if (open_pages[i].start == start)
			return true;
	}
	if (open_count == MOST_OPEN_PAGES)
		object_protect_again();
	if (lttctf_sys(SYS_mprotect, start, getauxval(AT_PAGESZ), protection | PROT_WRITE) < 0)
		return false;
	open_pages[open_count].start = start;
	open_pages[open_count++].protection = protection;
	return true;
}

bool object_replace_word(const struct dl_phdr_info *object, const void *address, uint64_t old,
			 uint64_t new)
{
	const Elf64_Phdr *segment = segments_find(object, PT_LOAD, (uintptr_t)address);
	uintptr_t page_size = getauxval(AT_PAGESZ);
	uintptr_t page = (uintptr_t)address & -page_size;
	int protection;

	if (!segment)
		return false;
	protection = protection_of(object, segment, page + page_size - 1);
	if (!(protection & PROT_WRITE) && !open_page(page, protection))
		return false;
	/* Needs no order: the new word points to code that a system call has published. */
	__atomic_compare_exchange_n((uint64_t *)address, &old, new, false, __ATOMIC_RELAXED,
				    __ATOMIC_RELAXED);
	return true;
}
