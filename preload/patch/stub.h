/*
 * The code that a jump leads to. A stub lies within 2 GiB of its module. Where that allows, as it
 * does for libraries, it lies in the stub library, and an unwinder that finds a thread in it goes
 * on as if the thread were at the matching place in the original code.
 */
#ifndef LTTCTF_PRELOAD_PATCH_STUB_H
#define LTTCTF_PRELOAD_PATCH_STUB_H

#include "preload/patch/module.h"

struct patch_stub {
	struct patch_module *module;
	struct patch_window window;
	uint8_t *code;
	size_t size;
	size_t room; /* constants lie beyond it */
	bool has_failed; /* any step may set it, and patch_stub_finish() reports it */
};

/* A stub has STUB_CODE_SIZE bytes. Only one can be open at a time. */
struct patch_stub patch_stub_open(struct patch_module *module, struct patch_window window);

static inline uintptr_t patch_stub_here(const struct patch_stub *stub)
{
	return (uintptr_t)stub->code + stub->size;
}

/*
 * In these, `as_if_at` is the place in or just after the window where the stack pointer and the
 * saved registers are as they are before the new code runs. With 0 an unwinder stops there.
 */
void patch_stub_add(struct patch_stub *stub, const void *code, size_t size, uintptr_t as_if_at);

/* Adds the start of an instruction, as "\xff\x15" for a call, and a constant as its operand. */
void patch_stub_add_with_constant(struct patch_stub *stub, const void *code, size_t size,
				  uint64_t constant, uintptr_t as_if_at);

/* The target may be anywhere. No register changes. */
void patch_stub_jump(struct patch_stub *stub, uintptr_t target, uintptr_t as_if_at);

/* Adds instructions of the window. A moved call returns to the original code. */
void patch_stub_move(struct patch_stub *stub, uintptr_t start, uintptr_t end);

/* Lists the jump from the window to the stub. It adds no jump back. */
bool patch_stub_finish(struct patch_stub *stub);

/* Makes the module's stubs executable and read-only. */
bool patch_stubs_seal(struct patch_module *module);

#endif
