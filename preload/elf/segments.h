/* Reads an object's program headers without the loader's lock. It must stay loaded. */
#ifndef LTTCTF_PRELOAD_ELF_SEGMENTS_H
#define LTTCTF_PRELOAD_ELF_SEGMENTS_H

#include <link.h>
#include <stdbool.h>

#define BUILD_ID_TEXT_SIZE 129

struct segments {
	uintptr_t base;
	const Elf64_Phdr *headers;
	size_t count;
};

struct address_range {
	uintptr_t start;
	uintptr_t end;
};

bool segments_of(const struct link_map *object, struct segments *segments);

/* From the first to the last segment of this type. Empty if there is none. */
struct address_range segments_range(const struct segments *segments, uint32_t type);

/* In hexadecimal; empty if the object has none. */
void segments_build_id(const struct segments *segments, char text[BUILD_ID_TEXT_SIZE]);

#endif
