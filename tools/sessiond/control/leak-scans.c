#include "tools/sessiond/control/leak-scans.h"

#include "tools/sessiond/collector/scan.h"
#include "tools/sessiond/session/facts.h"

struct listing_request {
	struct collector *collector;
	const struct session *session;
	int32_t pid;
	struct pairs *reply;
};

static void list_if_traced(struct process *process, void *context)
{
	const struct listing_request *request = context;
	const struct lttctf_buffer_header *header = &process->file.header;

	if (process->ended_ns || (request->pid && header->pid && header->pid != request->pid))
		return;
	if (process_open(process, &request->collector->sessions, true) && !process->ended_ns &&
	    (header->flags & LTTCTF_BUFFER_HAS_SHIM) &&
	    process->subscriptions[request->session->index] &&
	    (!request->pid || header->pid == request->pid)) {
		pairs_add_number(request->reply, "pid", (uint32_t)header->pid);
		pairs_adopt(request->reply, "image", trace_image_id(&process->file, 0));
	}
	process_release(process);
}

void leak_scans_list(struct collector *collector, struct session *session, int32_t pid,
		     struct pairs *reply)
{
	process_table_refresh(&collector->processes);
	process_table_walk(&collector->processes, list_if_traced,
			   &(struct listing_request){ collector, session, pid, reply });
}

void leak_scans_store(struct collector *collector, struct session *session,
		      const struct pairs *request)
{
	const char *image = pairs_find(request, "image");
	const char *heap = pairs_find(request, "heap");
	int64_t ns = (int64_t)pairs_number(request, "ns");
	struct buffer line = { 0 };

	/* A folder takes facts only once it has a trace. */
	if (!session->summary.totals->bytes)
		scan_flush(collector, session, DRAIN_ALL_FORCED);
	if (heap)
		ctf_fact_add(&line, "heap", "sns", image, ns, heap);
	else
		ctf_fact_add(&line, "scan", "snns", image, ns,
			     facts_time(session, &session->store, lttctf_monotonic_ns() - ns),
			     pairs_find(request, "note"));
	facts_store_in_folder(session, &session->store, &line);
}
