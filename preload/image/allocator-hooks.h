/*
 * Stand-ins for the functions that jemalloc, mimalloc and tcmalloc have besides libc's, among them
 * their C++ operators. Each calls the real one, and is recorded as malloc(), realloc() or free().
 */
#ifndef LTTCTF_PRELOAD_IMAGE_ALLOCATOR_HOOKS_H
#define LTTCTF_PRELOAD_IMAGE_ALLOCATOR_HOOKS_H

#include <stddef.h>

struct allocator_hook {
	const char *name;
	void *hook;
	void **real; /* set it before anything can call the hook */
};

/* The last has no name. */
extern const struct allocator_hook allocator_hooks[];

#endif
