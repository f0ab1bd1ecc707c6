/*
 * C++ new may ask the allocator for more than it was asked for: a whole multiple of the alignment,
 * and one byte for none. The shim steps in front of the C++ library's operators to learn the first
 * size, and changes nothing that they do.
 */
#ifndef LTTCTF_PRELOAD_IMAGE_CXX_NEW_SIZE_H
#define LTTCTF_PRELOAD_IMAGE_CXX_NEW_SIZE_H

#include <link.h>

#include "liblttctf/process/thread-list.h"

/* By how much new has rounded the size up, while it allocates; and otherwise 0. */
extern LTTCTF_THREAD_LOCAL uint32_t cxx_new_padding __attribute__((visibility("hidden")));

/* The size to record for an allocation that new may have made. */
static inline size_t cxx_new_size_asked(size_t size)
{
	uint32_t padding = cxx_new_padding;

	cxx_new_padding = 0;
	return padding <= size ? size - padding : size;
}

/* For each module, once it is relocated. The loader's list of them must not change meanwhile. */
void cxx_new_size_watch(const struct link_map *module);

/* For a late shim, instead. What is to stand in for a function that the program calls, or NULL. */
void *cxx_new_size_hook_for(const char *name, void *function);

#endif
