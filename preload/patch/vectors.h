/*
 * Patched code may have a value in any register. So a hook is built with -mgeneral-regs-only, and
 * reaches libc and the rest of the shim only through this.
 */
#ifndef LTTCTF_PRELOAD_PATCH_VECTORS_H
#define LTTCTF_PRELOAD_PATCH_VECTORS_H

#include <stdint.h>

/* The start of what XSAVE stores. */
struct patch_vectors {
	uint8_t x87[160];
	uint64_t xmm[8][2];
};

typedef void patch_slow_path(void *context, const struct patch_vectors *vectors);

/* Keeps the x87, SSE, AVX and AVX-512 registers. It takes up to 2.7 KiB of stack. */
void patch_call_keeping_vectors(patch_slow_path *function, void *context);

/* Asks the processor what it has. patchers_start() calls it. */
void patch_vectors_init(void);

#endif
