/*
 * Keeps the sites of each module in a file, since finding those of libc takes longer than starting
 * a program. The directory is private to the user. A file counts only if it is for this very
 * module, its checksum is right, and each of its sites has the bytes that the module has there.
 */
#ifndef LTTCTF_PRELOAD_SYSCALLS_CACHE_H
#define LTTCTF_PRELOAD_SYSCALLS_CACHE_H

#include "preload/syscalls/search.h"

struct site_cache {
	int directory; /* negative if there is none, or if the module is not to be cached */
	uint64_t key;
};

struct site_cache site_cache_open(const struct patch_module *module);
void site_cache_close(const struct site_cache *cache);

/* On failure the list is empty. */
bool site_cache_load(const struct site_cache *cache, const struct patch_module *module,
		     struct site_list *list);

void site_cache_store(const struct site_cache *cache, const struct site_list *list);

#endif
