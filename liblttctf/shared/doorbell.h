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

/* Asks for a snapshot of each of the sessions. `event_id` is a trigger's, or 0 for a plain call. */
static inline void lttctf_doorbell_request_snapshot(struct lttctf_doorbell *doorbell,
						    uint32_t sessions, int32_t pid,
						    uint32_t event_id)
{
	_Atomic uint64_t *counts = event_id ? doorbell->trigger_hits : doorbell->snapshot_calls;
	_Atomic uint64_t *firsts = event_id ? doorbell->first_trigger : doorbell->first_caller;

	for (; sessions; sessions &= sessions - 1) {
		atomic_compare_exchange_strong(&firsts[__builtin_ctz(sessions)], &(uint64_t){ 0 },
					       (uint64_t)pid << 32 | event_id);
		/* Pairs with read_requests() in the daemon, which then sees the events before. */
		if (atomic_fetch_add(&counts[__builtin_ctz(sessions)], 1) == 0)
			lttctf_doorbell_ring(doorbell);
	}
}

#endif
