#include "tools/sessiond/session/orphan-losses.h"

#include "tools/sessiond/session/trace.h"

void leftovers_store(struct session *session, struct store *store)
{
	static const struct buffer_file none = { .name = LTTCTF_BUFFER_PREFIX "none",
						 .header.program = "lost" };
	struct totals *totals = store->tally->total;
	struct trace *trace;

	if (!totals->unshown)
		return;
	trace = trace_create(session, store, &none, &(struct lttctf_owner){ 0 },
			     &(struct counts){ 0 });
	trace_stream_of_ring(trace, STREAM_OF_NO_RING)->file.info.discarded = totals->unshown;
	totals->unshown = 0;
	trace_finish(trace);
}
