#include "preload/syscalls/clone.h"

#include <linux/sched.h>

#include "liblttctf/process/process.h"
#include "liblttctf/process/thread.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/safe-read.h"
#include "preload/base/scratch.h"
#include "preload/patch/foreign.h"
#include "preload/syscalls/events.h"

#define OWN_VFORK 1

enum child_kind {
	CHILD_COPY,
	CHILD_BORROWER, /* runs on the thread's memory and storage while the thread waits */
	CHILD_THREAD,
};

/* A call under way. A signal handler, or a borrower, may begin another. */
struct pending_clone {
	struct pending_clone *outer;
	uintptr_t place;
	struct syscall_span span;
	enum child_kind child;
	struct lttctf_thread *thread; /* these two are for a borrower */
	uint64_t signal_mask;
};

static LTTCTF_THREAD_LOCAL struct pending_clone *innermost;

static struct pending_clone *begin(const struct lttctf_syscall_call *call, uintptr_t place)
{
	struct pending_clone *pending = scratch_take();
	struct syscall_span span = { .call = *call };

	syscall_begin(&span);
	if (!pending)
		return NULL;
	*pending = (struct pending_clone){ innermost, place, span, CHILD_THREAD, NULL, 0 };
	/* Pairs with a signal handler's read of `innermost`, on this same thread. */
	atomic_signal_fence(memory_order_seq_cst);
	innermost = pending;
	return pending;
}

/* Skips the calls that a borrower was killed in, or that a handler jumped out of. */
static struct pending_clone *find(uintptr_t place)
{
	struct pending_clone *pending = innermost;

	while (pending && pending->place != place)
		pending = pending->outer;
	return pending;
}

static void finish(struct pending_clone *pending, int64_t result)
{
	innermost = pending->outer;
	if (result)
		syscall_end(&pending->span, result);
	scratch_release(pending);
}

static enum child_kind prepare_for_child(const struct lttctf_syscall_call *call)
{
	const struct clone_args *given = (const void *)call->arguments[0];
	uint64_t flags = 0;
	uint64_t tls = 0;

	if ((uint32_t)call->number == __NR_vfork) {
		flags = CLONE_VM | CLONE_VFORK;
	} else if ((uint32_t)call->number == __NR_clone) {
		flags = call->arguments[0];
		tls = call->arguments[4];
	} else if ((uint32_t)call->number == __NR_clone3 &&
		   safe_can_read(given, CLONE_ARGS_SIZE_VER0)) {
		flags = given->flags;
		tls = given->tls;
	}
	foreign_thread_may_come(flags, tls);
	if (flags & CLONE_SETTLS)
		return CHILD_THREAD;
	if (!(flags & CLONE_VM))
		return CHILD_COPY;
	return (flags & (CLONE_VFORK | CLONE_THREAD)) == CLONE_VFORK ? CHILD_BORROWER :
								       CHILD_THREAD;
}

void clone_before(const struct lttctf_syscall_call *call, uintptr_t place)
{
	enum child_kind child = prepare_for_child(call);
	struct pending_clone *pending = begin(call, place);

	if (!pending)
		return;
	pending->child = child;
	if (child != CHILD_BORROWER)
		return;
	/* No handler may run in the parent until its state is back. */
	pending->signal_mask = lttctf_block_signals();
	pending->thread = lttctf_thread_before_vfork();
}

void clone_after(int64_t result, uintptr_t place)
{
	struct pending_clone *pending = find(place);

	if (!pending)
		return;
	if (pending->child == CHILD_BORROWER) {
		if (result)
			lttctf_thread_after_vfork(pending->thread, (int32_t)result);
		else
			lttctf_thread_in_vfork_child();
		lttctf_restore_signals(pending->signal_mask);
	} else if (pending->child == CHILD_COPY && !result) {
		foreign_threads_forget();
		/* libc makes system calls in the child before it runs the runtime's handler. */
		if (lttctf_process.identity.pid != lttctf_sys(SYS_getpid))
			lttctf_fork_page_wipe();
	}
	if (result || pending->child == CHILD_COPY)
		finish(pending, result);
}

void clone_before_own_vfork(void)
{
	if (syscall_events_are_enabled())
		begin(&(struct lttctf_syscall_call){ .number = __NR_vfork }, OWN_VFORK);
}

void clone_after_own_vfork(int64_t result)
{
	struct pending_clone *pending = find(OWN_VFORK);

	if (pending)
		finish(pending, result);
}
