#include "tools/sessiond/drain/collect.h"

#include "tools/sessiond/drain/flight-copy.h"
#include "tools/sessiond/drain/journal.h"

bool harvest(struct family *family, struct drain_workspace *workspace, enum drain_reach reach)
{
	bool is_complete = true;

	if (family->session->options.flight)
		return true;
	for (struct drain *drain = family->drains; drain; drain = drain->next)
		is_complete &= drain_run(drain, workspace, reach);
	if (reach == DRAIN_FULL_SUB_BUFFERS)
		return is_complete;
	/* The farewells were read before the rings, so these have nothing more of those guests. */
	if (is_complete)
		family_dismiss_guests(family);
	/* After the rings, so that it has every stack that their events name. */
	journal_collect(family, workspace, false);
	return is_complete;
}

void harvest_all(struct family *family, struct drain_workspace *workspace)
{
	if (family->session->options.flight)
		capture_family(family, workspace);
	else
		harvest(family, workspace, DRAIN_ALL_REGARDLESS);
}

static void count_lost_without_ring(struct family *family)
{
	const struct session *session = family->session;
	struct undo *undo = family->store->undo;
	uint64_t count = family_ringless_events(family);
	bool is_damage = count > MOST_PLAUSIBLE_LOSSES;
	struct trace_stream *stream;

	if (!count)
		return;
	if (undo)
		undo_begin(undo, family->file, UNDO_NO_RING, session->index,
			   &session->state->totals);
	stream = trace_stream_of_ring(family_own_trace(family), STREAM_OF_NO_RING);
	trace_stream_count_lost(stream, is_damage ? 0 : count,
				is_damage ? LOSS_DAMAGE : LOSS_NO_RING);
	trace_stream_show_losses(stream);
	if (undo) {
		family_account_for_ringless(family, count);
		undo_end(undo);
	}
}

void harvest_settle(struct family *family, struct drain_workspace *workspace, bool is_last)
{
	for (struct drain *drain = family->drains; drain; drain = drain->next)
		drain_settle(drain, is_last);
	count_lost_without_ring(family);
	if (family->owes_own_trace)
		family_own_trace(family);
	journal_collect(family, workspace, is_last);
	FOR_EACH_MEMBER(member, family) {
		if (member->trace)
			trace_show_losses(member->trace);
	}
}

void harvest_snapshot(const struct family *family, struct drain_workspace *workspace,
		      struct store *store)
{
	struct family *copy = family_create(family->session, store, family->file);

	for (const struct drain *drain = family->drains; drain; drain = drain->next)
		drain_duplicate(copy, drain);
	capture_family(copy, workspace);
	harvest_settle(copy, workspace, false);
	family_close_traces(copy);
	family_tell_losses(copy, store->tally);
	family_free(copy);
}

void harvest_discard(struct family *family, struct drain_workspace *workspace)
{
	struct store *store = family->store;
	struct tally tally = { .total = &(struct totals){ 0 } };
	struct store nowhere = UNOPENED_STORE;

	nowhere.undo = store->undo;
	nowhere.tally = &tally;
	family_close_traces(family);
	family->store = &nowhere;
	harvest_all(family, workspace);
	harvest_settle(family, workspace, false);
	family_close_traces(family);
	family->store = store;
	tally_free(&tally);

	writers_clear_counts(family);
	FOR_EACH_MEMBER(member, family) {
		member->counts = (struct counts){ 0 };
		member->is_counted = false;
	}
}
