/* The hooks' slow path: values, filters, stacks, and all else that needs libc or the runtime. */
#ifndef LTTCTF_PRELOAD_FUNCTION_RECORD_H
#define LTTCTF_PRELOAD_FUNCTION_RECORD_H

#include "preload/function/returns.h"
#include "preload/patch/vectors.h"

#define INTEGER_ARGUMENT_REGISTERS 6

/* The stack in a hook. */
struct hook_frame {
	uint64_t flags;
	uint64_t arguments[INTEGER_ARGUMENT_REGISTERS];
	uint64_t rax;
	uint64_t r10_and_r11[2];
	uintptr_t body;
	union {
		struct traced_function *function; /* at first */
		uintptr_t next; /* at last: where to go */
	};
	uintptr_t return_address; /* at an exit, it is in the return stub */
	uint64_t stack_arguments[];
};

/* Whether a function that is to return there follows too many tail calls to be nested in them. */
static inline bool function_chain_is_long(uintptr_t target)
{
	uint32_t stub = return_stub_at(target);
	unsigned int room;

	if (__builtin_expect(!stub, 1))
		return false;
	/* The states of an interpreter can follow one another in countless orders. */
	room = atomic_load_explicit(&return_stubs.used, memory_order_relaxed) >
			       atomic_load_explicit(&return_stubs.ready, memory_order_relaxed) / 2 ?
		       1 :
		       7;
	for (; stub && room; room--)
		stub = return_outer(&return_stubs.records[stub]);
	return stub != 0;
}

bool function_record_start(void);

/* The context is the frame. This one sets its `next` to a return stub, or to 0. */
patch_slow_path function_record_entry;
patch_slow_path function_record_exit;

#endif
