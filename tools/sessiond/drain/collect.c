#include "tools/sessiond/drain/collect.h"

#include "tools/sessiond/drain/flight-copy.h"
#include "tools/sessiond/drain/journal.h"

bool harvest(struct family *family, struct drain_workspace *workspace, enum drain_reach reach)
{
	bool is_complete = true;

	if (family->traces.session->options.flight)
		return true;
	FOR_EACH_DRAIN(drain, family)
		is_complete &= drain_run(drain, workspace, reach);
	if (reach == DRAIN_FULL_SUB_BUFFERS)
		return is_complete;
	/* The farewells were read before the rings, so these have nothing more of those guests. */
	if (is_complete)
		family_dismiss_guests(family);
	/* After the rings, so that it has every stack that their events name. */
	journal_collect(&family->traces, workspace, false);
	return is_complete;
}

static void count_lost_without_ring(struct trace_map *traces)
{
	const struct session *session = traces->session;
	struct undo *undo = traces->store->undo;
	uint64_t count = trace_map_ringless_events(traces);
	bool is_damage = count > MOST_PLAUSIBLE_LOSSES;
	struct trace_stream *stream;

	if (!count)
		return;
	if (undo)
		undo_begin(undo, traces->file, UNDO_NO_RING, session->index,
			   &session->state->totals);
	stream = trace_stream_of_ring(trace_map_get_own(traces), STREAM_OF_NO_RING);
	trace_stream_count_lost(stream, is_damage ? 0 : count,
				is_damage ? LOSS_DAMAGE : LOSS_NO_RING);
	trace_stream_show_losses(stream);
	if (undo) {
		trace_map_account_for_ringless(traces, count);
		undo_end(undo);
	}
}

void harvest_settle(struct family *family, struct drain_workspace *workspace, bool is_last)
{
	FOR_EACH_DRAIN(drain, family)
		drain_settle(drain, is_last);
	count_lost_without_ring(&family->traces);
	if (family->traces.owes_own_trace)
		trace_map_get_own(&family->traces);
	journal_collect(&family->traces, workspace, is_last);
	FOR_EACH_MEMBER(member, &family->traces) {
		if (member->trace)
			trace_show_losses(member->trace);
	}
}

void harvest_all(struct family *family, struct drain_workspace *workspace, bool is_last)
{
	if (family->traces.session->options.flight)
		capture_family(family, workspace);
	else
		harvest(family, workspace, DRAIN_ALL_REGARDLESS);
	harvest_settle(family, workspace, is_last);
}

void harvest_snapshot(const struct family *family, struct drain_workspace *workspace,
		      struct store *store)
{
	struct family *copy = family_copy(family, store);

	harvest_all(copy, workspace, false);
	family_close_traces(copy);
	trace_map_tell_losses(&copy->traces, store->tally);
	family_free(copy);
}

void harvest_discard(struct family *family, struct drain_workspace *workspace)
{
	struct store *store = family->traces.store;
	struct tally tally = { .total = &(struct totals){ 0 } };
	struct store nowhere = UNOPENED_STORE;

	nowhere.undo = store->undo;
	nowhere.tally = &tally;
	family_close_traces(family);
	family->traces.store = &nowhere;
	harvest_all(family, workspace, false);
	family_close_traces(family);
	family->traces.store = store;
	tally_free(&tally);

	writers_clear_counts(family->writers);
	FOR_EACH_MEMBER(member, &family->traces) {
		member->counts = (struct counts){ 0 };
		member->is_counted = false;
	}
}
