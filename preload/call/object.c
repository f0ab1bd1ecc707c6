#include "preload/call/object.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "liblttctf/sys.h"

#define MOST_OPEN_PAGES 32

/* Left writable for the next word, since a change of protection costs microseconds. */
static struct {
	uintptr_t start;
	int protection;
} open_pages[MOST_OPEN_PAGES];
static size_t open_count;

struct link_map object_link_map(const struct dl_phdr_info *object)
{
	struct link_map map = { .l_addr = object->dlpi_addr };

	for (int i = 0; i < object->dlpi_phnum; i++) {
		if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
			map.l_ld = (void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
	}
	return map;
}

static const Elf64_Phdr *segment_at(const struct dl_phdr_info *object, Elf64_Word type,
				    uintptr_t address)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];

		if (segment->p_type == type &&
		    address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return segment;
	}
	return NULL;
}

bool object_contains(const struct dl_phdr_info *object, const void *address)
{
	return segment_at(object, PT_LOAD, (uintptr_t)address) != NULL;
}

static int protection_of(const struct dl_phdr_info *object, const Elf64_Phdr *segment,
			 uintptr_t last_byte_of_page)
{
	/* The loader rounds both ends of this segment down to a page. */
	if (segment_at(object, PT_GNU_RELRO, last_byte_of_page))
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
	const Elf64_Phdr *segment = segment_at(object, PT_LOAD, (uintptr_t)address);
	uintptr_t page_size = getauxval(AT_PAGESZ);
	uintptr_t page = (uintptr_t)address & -page_size;
	int protection;

	if (!segment)
		return false;
	protection = protection_of(object, segment, page + page_size - 1);
	if (!(protection & PROT_WRITE) && !open_page(page, protection))
		return false;
	/* Needs no order: the system call that sealed the closure has published it. */
	__atomic_compare_exchange_n((uint64_t *)address, &old, new, false, __ATOMIC_RELAXED,
				    __ATOMIC_RELAXED);
	return true;
}
