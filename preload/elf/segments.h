/* Reads an object's program headers without the loader's lock. The object must stay loaded. */
#ifndef LTTCTF_PRELOAD_ELF_SEGMENTS_H
#define LTTCTF_PRELOAD_ELF_SEGMENTS_H

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>

#define BUILD_ID_TEXT_SIZE 129

struct address_range {
	uintptr_t start;
	uintptr_t end;
};

bool segments_of(const struct link_map *object, struct dl_phdr_info *segments);

/* The same for what _dl_find_object() found, as a rule with no system call. */
bool segments_of_found(const struct dl_find_object *found, struct dl_phdr_info *segments);

/* From the first to the last segment of this type. Empty if there is none. */
struct address_range segments_range(const struct dl_phdr_info *segments, uint32_t type);

/* The addresses that are the object's alone. */
struct address_range segments_extent(const struct dl_phdr_info *segments);

/* The segment of this type that holds the address, or NULL. */
const Elf64_Phdr *segments_find(const struct dl_phdr_info *object, Elf64_Word type,
				uintptr_t address);

static inline bool segments_contain(const struct dl_phdr_info *object, const void *address)
{
	return segments_find(object, PT_LOAD, (uintptr_t)address);
}

/* As much of a link map as dynsym.h reads. */
struct link_map segments_link_map(const struct dl_phdr_info *object);

/* In hexadecimal; empty if the object has none. */
void segments_build_id(const struct dl_phdr_info *segments, char text[BUILD_ID_TEXT_SIZE]);

#endif
