#include "liblttctf/process/nesting.h"

#include <signal.h>

#include "liblttctf/shared/sys.h"

/* The kernel's frame for a signal handler takes more than this on every architecture. */
#define SMALLEST_SIGNAL_FRAME 512

/* Addresses further apart count as being on different stacks, and so cannot be compared. */
#define LARGEST_STACK ((uintptr_t)8 << 20)

/* No handler can be this near to the write that it interrupted, on whatever stack it runs. */
static bool is_abandoned(uintptr_t earlier, uintptr_t stack)
{
	return stack + SMALLEST_SIGNAL_FRAME > earlier && stack < earlier + SMALLEST_SIGNAL_FRAME;
}

/*
 * A handler on a stack that sigaltstack() does not report, as with SS_AUTODISARM or swapcontext(),
 * gives the same answer. So this is the last resort, to keep a thread from losing all its events.
 */
static bool may_be_abandoned(uintptr_t earlier, uintptr_t stack)
{
	stack_t alternate;

	if (stack + SMALLEST_SIGNAL_FRAME <= earlier || stack > earlier + LARGEST_STACK ||
	    lttctf_sys(SYS_sigaltstack, NULL, &alternate) < 0)
		return false;
	return !(alternate.ss_flags & SS_ONSTACK) ||
	       earlier - (uintptr_t)alternate.ss_sp < alternate.ss_size;
}

static unsigned int first_free_level(const struct lttctf_thread *thread, uintptr_t stack)
{
	unsigned int level;

	for (level = 0; level < LTTCTF_NESTING_LEVELS; level++) {
		if (!thread->writing[level] || is_abandoned(thread->writing[level], stack))
			return level;
	}
	level = 0;
	while (level < LTTCTF_NESTING_LEVELS && !may_be_abandoned(thread->writing[level], stack))
		level++;
	return level;
}

bool lttctf_write_begin(struct lttctf_write *write, uintptr_t stack)
{
	for (;;) {
		write->thread = lttctf_thread_get();
		if (!write->thread)
			return false;
		write->level = first_free_level(write->thread, stack);
		if (write->level == LTTCTF_NESTING_LEVELS)
			return false;
		lttctf_level_enter(write->thread, write->level, stack);
		/* Check again, since a signal handler may have forked before the mark was set. */
		if (lttctf_thread_is_current(write->thread))
			return true;
	}
}
