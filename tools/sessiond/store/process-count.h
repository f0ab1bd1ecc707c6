/*
 * Counts each of a session's processes once, however many daemons see it. A daemon marks the
 * buffer file with what it has counted, under a key that changes when the totals start from 0.
 */
#ifndef LTTCTF_SESSIOND_STORE_PROCESS_COUNT_H
#define LTTCTF_SESSIOND_STORE_PROCESS_COUNT_H

#include "tools/sessiond/store/totals.h"

struct process_count {
	uint64_t key;
	struct recent_images recent;
};

/* Whether the mark has a process. Ask of a copy from before this daemon added to it. */
bool process_count_has(const struct process_count *count, const struct totals *totals,
		       const struct lttctf_count_mark *mark, uint32_t process_key);

void process_count_add(struct process_count *count, struct totals *totals,
		       struct lttctf_count_mark *mark, const struct lttctf_owner *process,
		       uint64_t flags);

#endif
