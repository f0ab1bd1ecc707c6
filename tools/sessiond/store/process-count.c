#include "tools/sessiond/store/process-count.h"

#include "liblttctf/shared/clock.h"

/* Children get their keys in order, and nearly always have their first events in that order. */
bool process_count_has(const struct process_count *count, const struct totals *totals,
		       const struct lttctf_count_mark *mark, uint32_t process_key)
{
	return totals->processes && mark->key == count->key &&
	       (process_key ? process_key <= mark->last_child_key : mark->has_own_process);
}

void process_count_add(struct process_count *count, struct totals *totals,
		       struct lttctf_count_mark *mark, const struct lttctf_owner *process,
		       uint64_t flags)
{
	if (!totals->processes)
		*count = (struct process_count){ .key = lttctf_monotonic_ns() };
	if (mark->key != count->key)
		*mark = (struct lttctf_count_mark){ .key = count->key };
	mark->has_own_process |= !process->process_key;
	if (process->process_key > mark->last_child_key)
		mark->last_child_key = process->process_key;
	totals_count_process(totals, &count->recent, process->pid, flags);
}
