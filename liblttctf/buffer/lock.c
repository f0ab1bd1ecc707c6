#include "liblttctf/buffer/lock.h"

#include <linux/futex.h>
#include <sys/mman.h>

#include "liblttctf/shared/sys.h"

#define HAS_WAITERS (UINT32_C(1) << 31)

/* A whole page of .bss is anonymous memory, as MADV_WIPEONFORK requires. */
struct lttctf_fork_page lttctf_fork_page;

static void set_wipe_on_fork(void)
{
	static atomic_bool is_set;

	if (!is_set) {
		lttctf_sys(SYS_madvise, &lttctf_fork_page, sizeof(lttctf_fork_page),
			   MADV_WIPEONFORK);
		is_set = true;
	}
}

bool lttctf_lock(struct lttctf_lock_guard *guard)
{
	_Atomic uint32_t *holder = &lttctf_fork_page.holder;
	uint32_t claim;

	set_wipe_on_fork();
	guard->signal_mask = lttctf_block_signals();
	guard->tid = (int32_t)lttctf_sys(SYS_gettid);
	claim = (uint32_t)guard->tid;
	for (;;) {
		uint32_t seen = 0;

		/* Pairs with the exchange in release(). */
		if (atomic_compare_exchange_strong(holder, &seen, claim))
			return true;
		if ((seen & ~HAS_WAITERS) == (uint32_t)guard->tid) {
			lttctf_restore_signals(guard->signal_mask);
			return false;
		}
		if (atomic_compare_exchange_strong(holder, &seen, seen | HAS_WAITERS))
			lttctf_sys(SYS_futex, holder, FUTEX_WAIT_PRIVATE, seen | HAS_WAITERS, NULL);
		/* Others may be asleep too, and only we can pass the wake-up on. */
		claim |= HAS_WAITERS;
	}
}

static void release(void)
{
	/* Pairs with the compare-and-swap in lttctf_lock(). */
	if (atomic_exchange(&lttctf_fork_page.holder, 0) & HAS_WAITERS)
		lttctf_sys(SYS_futex, &lttctf_fork_page.holder, FUTEX_WAKE_PRIVATE, 1);
}

void lttctf_unlock(const struct lttctf_lock_guard *guard)
{
	release();
	lttctf_restore_signals(guard->signal_mask);
}

void lttctf_lock_reclaim_from(int32_t tid)
{
	if ((lttctf_fork_page.holder & ~HAS_WAITERS) == (uint32_t)tid)
		release();
}

void lttctf_fork_page_wipe(void)
{
	lttctf_fork_page.epoch = 0;
	lttctf_fork_page.holder = 0;
}
