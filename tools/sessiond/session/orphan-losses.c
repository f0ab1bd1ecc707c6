#include "tools/sessiond/session/orphan-losses.h"

#include "tools/sessiond/session/trace.h"

void orphan_losses_store(struct session *session, struct store *store)
{
	static const struct buffer_file none = { .name = LTTCTF_BUFFER_PREFIX "none",
						 .header.program = "lost" };
	struct totals *totals = store->summary->totals;
	struct trace *trace;

	if (!totals->lost_not_in_trace)
		return;
	trace = trace_create(session, store, &none, &(struct lttctf_owner){ 0 },
			     &(struct loss_counts){ 0 });
	trace_stream_of_ring(trace, STREAM_OF_NO_RING)->file.info.discarded =
		totals->lost_not_in_trace;
	totals->lost_not_in_trace = 0;
	trace_finish(trace);
}
