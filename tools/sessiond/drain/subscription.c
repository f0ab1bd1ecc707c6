#include "tools/sessiond/drain/subscription.h"

struct family *family_create(struct session *session, struct store *store,
			     const struct buffer_file *file)
{
	struct family *family = xcalloc(1, sizeof(*family));

	family->traces = trace_map_make(session, store, file);
	return family;
}

static struct drain *add_drain(struct family *family, uint32_t ring)
{
	struct drain *drain = xcalloc(1, sizeof(*drain));

	*drain = (struct drain){ .traces = &family->traces, .ring = ring };
	*(family->last_drain ? &family->last_drain->next : &family->drains) = drain;
	family->last_drain = drain;
	return drain;
}

struct family *family_copy(const struct family *original, struct store *store)
{
	struct family *copy = family_create(original->traces.session, store, original->traces.file);

	FOR_EACH_DRAIN(drain, original) {
		struct drain *added = add_drain(copy, drain->ring);

		added->reader = drain->reader;
		added->done = drain->done;
	}
	return copy;
}

void family_add_ring(struct family *family, uint32_t ring)
{
	int32_t pid = buffer_file_ring(family->traces.file, ring)->pid;
	struct writer *writer = writer_of(&family->writers, &family->traces, pid);
	struct drain *drain = add_drain(family, ring);

	drain_start(drain);
	drain->next_of_writer = writer->drains;
	writer->drains = drain;
}

void family_close_traces(struct family *family)
{
	FOR_EACH_DRAIN(drain, family)
		drain_leave_stream(drain);
	trace_map_finish_all(&family->traces);
}

void family_dismiss_guests(struct family *family)
{
	struct trace_map *traces = &family->traces;
	bool any_is_done = false;

	FOR_EACH_MEMBER(member, traces)
		any_is_done |= member->is_done;
	if (!any_is_done)
		return;
	/* What a ring has discarded since its last sync record counts for that record's owner. */
	FOR_EACH_DRAIN(drain, family) {
		const struct trace *trace = drain->stream ? drain->stream->trace : NULL;
		const struct member *member =
			trace ? trace_map_find_member(traces, trace->process.process_key) : NULL;

		if (member && member->is_done) {
			drain_settle(drain, false);
			drain_leave_stream(drain);
		}
	}
	trace_map_remove_done(traces);
}

void family_free(struct family *family)
{
	while (family->drains) {
		struct drain *drain = family->drains;

		family->drains = drain->next;
		free(drain);
	}
	writers_free(family->writers);
	trace_map_free(&family->traces);
	free(family);
}
