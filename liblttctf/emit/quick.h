/* The fast path, inline. Without a stack it calls nothing, so it can keep to general registers. */
#ifndef LTTCTF_EMIT_QUICK_H
#define LTTCTF_EMIT_QUICK_H

#include "liblttctf/buffer/record.h"
#include "liblttctf/process/nesting.h"
#include "liblttctf/process/shim-hooks.h"
#include "liblttctf/shared/clock.h"

/*
 * It needs one session, the cycle counter, no strings, no nesting, and room in the
 * sub-buffer; otherwise it returns false. `state` must not have its bit for a stack.
 */
static inline __attribute__((always_inline)) bool
lttctf_emit_quickly(const struct lttctf_site *site, const uint64_t *slots, uint64_t state,
		    bool with_stack)
{
	struct lttctf_thread *thread = lttctf_this_thread;
	struct lttctf_event_record *record;
	struct lttctf_ring_writer *writer;
	uint32_t stack = 0;
	uint64_t head;
	uint32_t size;

	if (__builtin_expect(!thread || thread->writing[0], 0))
		return false;
	lttctf_level_enter(thread, 0, (uintptr_t)__builtin_dwarf_cfa());
	if (__builtin_expect(state != thread->fast_state || !lttctf_thread_is_current(thread), 0))
		goto fall_back;
	writer = &thread->fast_ring->writer;
	if (with_stack)
		stack = lttctf_shim_hooks.capture_stack(thread, 0, thread->fast_ring->stack_depth);
	head = lttctf_site_data(site, LTTCTF_SITE_HEAD);
	size = (uint32_t)head + (with_stack ? sizeof(uint64_t) : 0);
	record = (void *)writer->cursor;
	if (__builtin_expect(!lttctf_ring_fits(writer, (char *)record, size), 0))
		goto fall_back;
	lttctf_record_fill(record, head, slots, lttctf_cycles());
	if (with_stack)
		lttctf_record_add_stack(record, head, stack);
	lttctf_ring_commit(writer, record, size);
	lttctf_level_leave(thread, 0);
	return true;

fall_back:
	lttctf_level_leave(thread, 0);
	return false;
}

#endif
