/* Wakes the daemon's collector. It also wakes by itself, so a missed ring only delays it. */
#ifndef LTTCTF_DOORBELL_H
#define LTTCTF_DOORBELL_H

#include <linux/futex.h>

#include "liblttctf/layout.h"
#include "liblttctf/sys.h"

static inline void lttctf_doorbell_ring(struct lttctf_doorbell *doorbell)
{
	/* Both pair with doorbell_wait(): either it sees the ring, or we see it listening. */
	atomic_fetch_add(&doorbell->rings, 1);
	if (atomic_exchange(&doorbell->listening, 0))
		lttctf_sys(SYS_futex, &doorbell->rings, FUTEX_WAKE, 1);
}

#endif
