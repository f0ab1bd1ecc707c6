/* Finds the functions that would behave differently with a hook and another return address. */
#ifndef LTTCTF_PRELOAD_FUNCTION_SAFETY_H
#define LTTCTF_PRELOAD_FUNCTION_SAFETY_H

#include "preload/function/skipped.h"
#include "preload/patch/module.h"

#define MAX_LOADER_SLOTS 16

/* What has been learned of one module. */
struct safety {
	struct patch_module *module;
	uint8_t *flags; /* for each byte of the module */
	/* Where it keeps the addresses of functions that ask which module has called them. */
	uintptr_t loader_slots[MAX_LOADER_SLOTS];
	size_t loader_slot_count;
};

/* Returns false if there is no memory. Only one can be open at a time. */
bool safety_open(struct safety *safety, struct patch_module *module);
void safety_close(struct safety *safety);

/* True only the first time for each address, so that a function with several names is taken once.
 */
bool safety_claim(struct safety *safety, uintptr_t address);

/* Returns SKIP_NONE, and then the window for the hook. */
enum skip_reason safety_check(struct safety *safety, uintptr_t address,
			      struct patch_window *window);

#endif
