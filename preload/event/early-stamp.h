/* For an event that is stamped before its call, and written after it, when the result is known. */
#ifndef LTTCTF_PRELOAD_EVENT_EARLY_STAMP_H
#define LTTCTF_PRELOAD_EVENT_EARLY_STAMP_H

#include "liblttctf/emit/clock-fence.h"
#include "liblttctf/emit/emit.h"

/* It counts the events of this thread's system calls. */
extern LTTCTF_THREAD_LOCAL uint32_t early_stamp_system_calls __attribute__((visibility("hidden")));

struct early_stamp {
	struct lttctf_timestamp time;
	uint32_t system_calls;
};

static inline struct early_stamp early_stamp_take(struct lttctf_site *site)
{
	clock_fence();
	return (struct early_stamp){ lttctf_timestamp_for(site), early_stamp_system_calls };
}

void early_stamp_emit_apart(struct lttctf_site *site, const uint64_t *slots, uint32_t sessions,
			    const struct early_stamp *stamp);

static inline void early_stamp_emit_to(struct lttctf_site *site, const uint64_t *slots,
				       uint32_t sessions, const struct early_stamp *stamp)
{
	if (__builtin_expect(stamp->system_calls == early_stamp_system_calls, 1))
		lttctf_emit_to(site, slots, sessions, &stamp->time);
	else
		early_stamp_emit_apart(site, slots, sessions, stamp);
}

static inline void early_stamp_emit(struct lttctf_site *site, const uint64_t *slots,
				    const struct early_stamp *stamp)
{
	early_stamp_emit_to(site, slots, LTTCTF_STATE_SESSIONS, stamp);
}

#endif
