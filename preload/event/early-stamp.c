#include "preload/event/early-stamp.h"

#include "liblttctf/process/nesting.h"

/* A write that is nearer to ours on the stack would take ours for one that a jump has left. */
#define FRAME_DISTANCE 1024

LTTCTF_THREAD_LOCAL uint32_t early_stamp_system_calls;

/*
 * Time cannot run backwards in a stream, and this one has later events by now. So the event goes to
 * the next ring, as a signal handler's does that interrupts a write.
 */
void early_stamp_emit_apart(struct lttctf_site *site, const uint64_t *slots, uint32_t sessions,
			    const struct early_stamp *stamp)
{
	struct lttctf_write write;
	bool has_level =
		lttctf_write_begin(&write, (uintptr_t)__builtin_dwarf_cfa() + FRAME_DISTANCE);

	lttctf_emit_to(site, slots, sessions, &stamp->time);
	if (has_level)
		lttctf_level_leave(write.thread, write.level);
}
