/* Decides which instructions a jump may replace: control must enter them only at the first. */
#ifndef LTTCTF_PRELOAD_PATCH_WINDOW_H
#define LTTCTF_PRELOAD_PATCH_WINDOW_H

#include "preload/patch/module.h"

enum patch_refusal {
	PATCH_OK,
	PATCH_NO_DECODER,
	PATCH_MAY_BE_RUNNING,
	PATCH_NO_MEMORY,
	PATCH_UNKNOWN_CODE, /* no function is known there, or it does not decode */
	PATCH_TOO_SHORT,
	PATCH_HAS_TARGET,
	PATCH_CANNOT_MOVE,
	PATCH_TAKEN, /* it starts inside another of our jumps */
};

/*
 * The shortest window from `start` that holds a jump and reaches at least to `end`, which may be 0.
 * It may take in the padding after a function, and jumps that are listed already. `function` is
 * from patch_function_at() or from a symbol.
 */
enum patch_refusal patch_window_from(struct patch_module *module, struct address_range function,
				     uintptr_t start, uintptr_t end, struct patch_window *window);

/* The shortest window that ends just at `end`. */
enum patch_refusal patch_window_before(struct patch_module *module, struct address_range function,
				       uintptr_t end, struct patch_window *window);

/* The best window that holds the instruction at that address, wherever in it. */
enum patch_refusal patch_window_around(struct patch_module *module, struct address_range function,
				       uintptr_t address, struct patch_window *window);

#endif
