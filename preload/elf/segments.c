#include "preload/elf/segments.h"

#include <string.h>
#include <sys/auxv.h>

#include "liblttctf/shared/sys.h"
#include "preload/base/safe-read.h"

/* No architecture has smaller pages. */
#define PAGE_SIZE 4096

static bool try_headers(const struct link_map *object, struct dl_phdr_info *segments,
			uintptr_t headers, size_t count, bool are_readable)
{
	*segments = (struct dl_phdr_info){ .dlpi_addr = object->l_addr,
					   .dlpi_phdr = (const Elf64_Phdr *)headers,
					   .dlpi_phnum = count };
	return (are_readable || safe_can_read(segments->dlpi_phdr, count * sizeof(Elf64_Phdr))) &&
	       segments_range(segments, PT_DYNAMIC).start == (uintptr_t)object->l_ld;
}

/* The page of `start` must be readable. */
static bool try_file_start(const struct link_map *object, struct dl_phdr_info *segments,
			   const Elf64_Ehdr *start)
{
	return (uintptr_t)start % PAGE_SIZE == 0 && memcmp(start->e_ident, ELFMAG, SELFMAG) == 0 &&
	       try_headers(object, segments, (uintptr_t)start + start->e_phoff, start->e_phnum,
			   start->e_phoff + start->e_phnum * sizeof(Elf64_Phdr) <= PAGE_SIZE);
}

bool segments_of_found(const struct dl_find_object *found, struct dl_phdr_info *segments)
{
	const struct link_map *object = found->dlfo_link_map;

	/* For a program with gaps between its segments, the loader gives the start of one of them.
	 */
	if (!object->l_prev &&
	    try_headers(object, segments, getauxval(AT_PHDR), getauxval(AT_PHNUM), true))
		return true;
	return try_file_start(object, segments, found->dlfo_map_start);
}

bool segments_of(const struct link_map *object, struct dl_phdr_info *segments)
{
	const Elf64_Ehdr *start = (const Elf64_Ehdr *)object->l_addr;
	struct dl_find_object found;

	if (!object->l_prev)
		return try_headers(object, segments, getauxval(AT_PHDR), getauxval(AT_PHNUM),
				   false);
	/* Nearly every library is linked to start at 0. */
	return (safe_can_read(start, sizeof(*start)) && try_file_start(object, segments, start)) ||
	       (_dl_find_object(object->l_ld, &found) == 0 && segments_of_found(&found, segments));
}

struct address_range segments_range(const struct dl_phdr_info *segments, uint32_t type)
{
	struct address_range range = { 0 };

	for (size_t i = 0; i < segments->dlpi_phnum; i++) {
		const Elf64_Phdr *header = &segments->dlpi_phdr[i];

		if (header->p_type != type)
			continue;
		if (!range.end)
			range.start = segments->dlpi_addr + header->p_vaddr;
		range.end = segments->dlpi_addr + header->p_vaddr + header->p_memsz;
	}
	return range;
}

/* The kernel leaves the gap after the loader's code free. On RHEL 8 whole libraries land in it. */
struct address_range segments_extent(const struct dl_phdr_info *segments)
{
	struct address_range range = segments_range(segments, PT_LOAD);
	uintptr_t end = range.start;

	for (size_t i = 0; segments->dlpi_addr == _r_debug.r_ldbase && i < segments->dlpi_phnum;
	     i++) {
		const Elf64_Phdr *header = &segments->dlpi_phdr[i];
		uintptr_t start = segments->dlpi_addr + header->p_vaddr;

		if (header->p_type != PT_LOAD)
			continue;
		if (start > end + 2 * getauxval(AT_PAGESZ))
			return (struct address_range){ range.start, end };
		end = start + header->p_memsz;
	}
	return range;
}

const Elf64_Phdr *segments_find(const struct dl_phdr_info *object, Elf64_Word type,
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

struct link_map segments_link_map(const struct dl_phdr_info *object)
{
	return (struct link_map){ .l_addr = object->dlpi_addr,
				  .l_ld = (void *)segments_range(object, PT_DYNAMIC).start };
}

static void print_hex(char *text, const unsigned char *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		*text++ = "0123456789abcdef"[bytes[i] >> 4];
		*text++ = "0123456789abcdef"[bytes[i] & 15];
	}
	*text = '\0';
}

static void search_notes(const char *notes, size_t size, size_t alignment, char *text)
{
	for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
		const Elf64_Nhdr *note = (const void *)(notes + at);
		size_t content = lttctf_round_up(at + sizeof(*note) + note->n_namesz, alignment);

		if (content + note->n_descsz > size)
			return;
		if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof(ELF_NOTE_GNU) &&
		    memcmp(note + 1, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) == 0 &&
		    note->n_descsz <= BUILD_ID_TEXT_SIZE / 2)
			print_hex(text, (const unsigned char *)notes + content, note->n_descsz);
		at = lttctf_round_up(content + note->n_descsz, alignment);
	}
}

void segments_build_id(const struct dl_phdr_info *segments, char text[BUILD_ID_TEXT_SIZE])
{
	text[0] = '\0';
	for (size_t i = 0; i < segments->dlpi_phnum; i++) {
		const Elf64_Phdr *header = &segments->dlpi_phdr[i];
		const char *notes = (const char *)(segments->dlpi_addr + header->p_vaddr);

		if (header->p_type == PT_NOTE && safe_can_read(notes, header->p_memsz))
			search_notes(notes, header->p_memsz, header->p_align == 8 ? 8 : 4, text);
	}
}
