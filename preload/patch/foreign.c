#include "preload/patch/foreign.h"

#include <asm/prctl.h>
#include <errno.h>
#include <linux/futex.h>
#include <sched.h>

#include "liblttctf/process/process.h"
#include "liblttctf/process/thread-list.h"
#include "liblttctf/shared/sys.h"
#include "preload/elf/real-function.h"
#include "preload/image/notices.h"
#include "preload/patch/import.h"

/* Words of the block that the thread pointer leads to. The ABI fixes both. */
enum { TLS_SELF = 0, TLS_CANARY = 5 };

atomic_bool foreign_threads_exist;
static uintptr_t canary;
/* The thread that this storage belongs to, once another shares it. */
static LTTCTF_THREAD_LOCAL int32_t owner_tid;

void foreign_threads_init(void)
{
	canary = ((const uintptr_t *)pthread_self())[TLS_CANARY];
	pthread_atfork(NULL, NULL, foreign_threads_forget);
}

static WITHOUT_TLS bool can_read(const uintptr_t *word)
{
	long result = lttctf_sys(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, 0);

	return result >= 0 || result == -EAGAIN;
}

/* libc copies one canary to all its threads. */
static WITHOUT_TLS bool is_libcs_tls(uintptr_t pointer)
{
	const uintptr_t *words = (const uintptr_t *)pointer;

	return pointer && pointer % sizeof(*words) == 0 && can_read(&words[TLS_SELF]) &&
	       can_read(&words[TLS_CANARY]) && words[TLS_SELF] == pointer &&
	       words[TLS_CANARY] == canary;
}

/* Not inlined, so that the compiler cannot read the thread pointer early. */
static __attribute__((noinline)) bool borrows_tls(void)
{
	return owner_tid && !lttctf_vfork_depth && owner_tid != lttctf_sys(SYS_gettid);
}

WITHOUT_TLS bool foreign_thread_test(void)
{
	uintptr_t pointer = 0;

	lttctf_sys(SYS_arch_prctl, ARCH_GET_FS, &pointer);
	return !is_libcs_tls(pointer) || borrows_tls();
}

void foreign_thread_comes(bool shares_tls)
{
	if (shares_tls)
		owner_tid = (int32_t)lttctf_sys(SYS_gettid);
	/* The system call that makes the thread publishes this. */
	if (!atomic_exchange_explicit(&foreign_threads_exist, true, memory_order_relaxed))
		notice_tell("has a thread that libc did not set up, whose system calls, functions "
			    "and probes are not recorded; --syscalls-by outside records its system "
			    "calls");
}

void foreign_thread_may_come(uint64_t flags, uintptr_t tls)
{
	if (flags & CLONE_SETTLS) {
		if (!is_libcs_tls(tls) || tls == (uintptr_t)pthread_self())
			foreign_thread_comes(tls == (uintptr_t)pthread_self());
	} else if ((flags & CLONE_VM) && (flags & (CLONE_VFORK | CLONE_THREAD)) != CLONE_VFORK) {
		foreign_thread_comes(true);
	}
}

static WITHOUT_TLS int watched_clone(int (*function)(void *), void *stack, int flags,
				     void *argument, pid_t *parent_tid, void *tls, pid_t *child_tid)
{
	if (!THREAD_IS_FOREIGN())
		foreign_thread_may_come((unsigned int)flags, (uintptr_t)tls);
	return REAL_FUNCTION(clone)(function, stack, flags, argument, parent_tid, tls, child_tid);
}

void foreign_threads_watch(const struct patch_module *module)
{
	patch_import(module, "clone", (uintptr_t)watched_clone);
}

void foreign_threads_forget(void)
{
	owner_tid = 0;
	foreign_threads_exist = false;
}
