/* Shows each module once to those who rewrite code, before its constructors run. */
#ifndef LTTCTF_PRELOAD_PATCH_PATCHER_H
#define LTTCTF_PRELOAD_PATCH_PATCHER_H

#include "preload/patch/module.h"

/* One thread at a time calls these, and the last two with signals blocked and events muted. */
struct patcher {
	/* Called once in each program. Returns whether it has anything to do. */
	bool (*start)(void);
	void (*patch)(struct patch_module *module);
	/* May be NULL. All the module's jumps were written, or the system refused and none was. */
	void (*finish)(struct patch_module *module, bool is_written);
};

/* The list ends with NULL. A later patcher's window may take in an earlier one's. */
void patchers_start(const struct patcher *const *patchers);

/* The module that holds this address is about to run its constructors. */
void patchers_on_module_init(void *address);

#endif
