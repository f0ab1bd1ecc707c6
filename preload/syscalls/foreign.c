#include "preload/syscalls/foreign.h"

#include <asm/prctl.h>
#include <errno.h>
#include <linux/futex.h>

#include "liblttctf/process/process.h"
#include "liblttctf/process/thread-list.h"
#include "liblttctf/shared/sys.h"
#include "preload/image/notices.h"

/* Words of the block that the thread pointer leads to. The ABI fixes both. */
enum { TLS_SELF = 0, TLS_CANARY = 5 };

atomic_bool foreign_threads_exist;
static uintptr_t canary;
/* The thread that this storage belongs to, once another shares it. */
static LTTCTF_THREAD_LOCAL int32_t owner_tid;

void foreign_threads_init(void)
{
	canary = ((const uintptr_t *)pthread_self())[TLS_CANARY];
}

static WITHOUT_TLS bool can_read(const uintptr_t *word)
{
	long result = lttctf_sys(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, 0);

	return result >= 0 || result == -EAGAIN;
}

/* libc copies one canary to all its threads. */
WITHOUT_TLS bool foreign_tls_is_libcs(uintptr_t pointer)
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
	return !foreign_tls_is_libcs(pointer) || borrows_tls();
}

void foreign_thread_comes(bool shares_tls)
{
	struct lttctf_lock_guard guard;

	if (shares_tls)
		owner_tid = (int32_t)lttctf_sys(SYS_gettid);
	/* The system call that makes the thread publishes this. */
	if (atomic_exchange_explicit(&foreign_threads_exist, true, memory_order_relaxed) ||
	    !lttctf_process_lock(&guard))
		return;
	notice_add(&lttctf_process.identity,
		   "has a thread that libc did not set up, whose system calls are not recorded; "
		   "--syscalls-by outside records them");
	lttctf_unlock(&guard);
}

void foreign_threads_forget(void)
{
	owner_tid = 0;
	foreign_threads_exist = false;
}
