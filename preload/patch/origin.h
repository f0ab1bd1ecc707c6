/* Tells the shim's unwinder which place in the program an address in a stub stands for. */
#ifndef LTTCTF_PRELOAD_PATCH_ORIGIN_H
#define LTTCTF_PRELOAD_PATCH_ORIGIN_H

#include <stdbool.h>

#include "preload/patch/stub-library.h"

static inline bool stub_library_holds(uintptr_t address)
{
	return WITH_ZYDIS && address - (uintptr_t)stub_library < STUB_LIBRARY_SIZE && stub_library;
}

/* `pc` points just past a byte of its instruction, and so does the result. That may be 0. */
static inline uintptr_t stub_origin(uintptr_t pc, uintptr_t *sp)
{
	uintptr_t at = pc - 1;
	uint8_t offset;

	if (at - (uintptr_t)stub_library >= RETURN_STUBS_OFFSET) {
		*sp += at % RETURN_STUB_SIZE == RETURN_STUB_RET ? sizeof(pc) : 0;
		return *(const uintptr_t *)((at & -RETURN_STUB_SIZE) + RETURN_STUBS_SIZE);
	}
	offset = *(const uint8_t *)(at + STUBS_SIZE);
	return offset ? *(const uintptr_t *)((at & -STUB_SIZE) + STUB_CODE_SIZE) + offset : 0;
}

#endif
