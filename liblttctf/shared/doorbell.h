/* Wakes the daemon's collector. It also wakes by itself, so a missed wake-up only delays it. */
#ifndef LTTCTF_SHARED_DOORBELL_H
#define LTTCTF_SHARED_DOORBELL_H

#include <linux/futex.h>

#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/sys.h"

static inline void lttctf_doorbell_ring(struct lttctf_doorbell *doorbell)
{
	/* Both pair with doorbell_wait(): either it sees the count, or we see it listening. */
	atomic_fetch_add(&doorbell->wakeups, 1);
	if (atomic_exchange(&doorbell->listening, 0))
		lttctf_sys(SYS_futex, &doorbell->wakeups, FUTEX_WAKE, 1);
}

/* Asks for a snapshot of each of the sessions, in one of the doorbell's two arrays of counts. */
static inline void lttctf_doorbell_request_snapshot(struct lttctf_doorbell *doorbell,
						    _Atomic uint64_t *counts, uint32_t sessions)
{
	for (; sessions; sessions &= sessions - 1) {
		/* Pairs with read_requests() in the daemon, which then sees the events before. */
		if (atomic_fetch_add(&counts[__builtin_ctz(sessions)], 1) == 0)
			lttctf_doorbell_ring(doorbell);
	}
}

#endif
