/* Finds the `syscall` instructions of a module, and patches each one that safely can be. */
#ifndef LTTCTF_PRELOAD_SYSCALLS_SEARCH_H
#define LTTCTF_PRELOAD_SYSCALLS_SEARCH_H

#include "preload/syscalls/site.h"

#define MAX_SITES 8192 /* in one module */

struct site_list {
	uint32_t count;
	uint32_t missed;
	uint64_t first_missed; /* its address in the file's terms */
	struct syscall_site sites[MAX_SITES];
};

void site_list_miss(struct site_list *list, const struct patch_module *module, uintptr_t address);

/* Returns false if another try might find more, as when there was no memory or no decoder. */
bool search_and_patch(struct patch_module *module, struct site_list *list);

#endif
