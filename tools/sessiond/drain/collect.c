#include "tools/sessiond/drain/collect.h"

#include <sys/param.h>

#include "tools/sessiond/drain/ends.h"
#include "tools/sessiond/drain/flight-copy.h"
#include "tools/sessiond/drain/journal.h"

static void note_progress_for_viewer(struct subscription *subscription)
{
	struct session *session = subscription->traces.session;

	FOR_EACH_DRAIN(drain, subscription) {
		const struct ring_reader *reader = &drain->reader;

		/* A time of 0 would mean that there is no limit. */
		if (reader->position < reader->end)
			session->drained_until =
				MIN(session->drained_until,
				    drain->stream ? drain->stream->file.info.end : 1);
		/* A ring tells of a loss with its next event, and an idle thread writes none. */
		else if (reader->shared->discarded > drain->progress.discarded &&
			 reader->shared->committed == reader->position)
			drain_count_losses(drain, false);
	}
}

bool collect_events(struct subscription *subscription, struct drain_scratch *scratch,
		    enum drain_mode mode)
{
	uint64_t began_ns = mode == DRAIN_FULL_SUB_BUFFERS ? 0 : lttctf_monotonic_ns();
	bool is_complete = true;

	if (subscription->traces.session->options.flight)
		return true;
	FOR_EACH_DRAIN(drain, subscription)
		is_complete &= drain_run(drain, scratch, mode);
	if (mode == DRAIN_FULL_SUB_BUFFERS)
		return is_complete;
	if (session_is_live(subscription->traces.session))
		note_progress_for_viewer(subscription);
	if (is_complete) {
		subscription->traces.drained_ns = began_ns;
		journal_store_due_stacks(&subscription->traces, scratch);
		/* A child's last entry was read before the rings, so they hold no more of its
		 * events. */
		subscription_remove_done_children(subscription);
	}
	/* Read the journal after the rings, so that it has every stack that their events name. */
	journal_collect(&subscription->traces, scratch, false);
	return is_complete;
}

static void count_lost_without_ring(struct trace_map *traces)
{
	const struct session *session = traces->session;
	struct undo *undo = traces->store->undo;
	uint64_t count = trace_map_lost_without_ring(traces);
	bool is_damage = count > MAX_PLAUSIBLE_LOSSES;
	struct trace_stream *stream;

	if (!count)
		return;
	if (undo)
		undo_begin(undo, traces->file, UNDO_NO_RING, session->index,
			   &session->state->totals);
	stream = trace_stream_of_ring(trace_map_get_own(traces), STREAM_OF_NO_RING);
	trace_stream_count_lost(stream, is_damage ? 0 : count,
				is_damage ? LOSS_DAMAGE : LOSS_NO_RING);
	trace_stream_store_losses(stream);
	if (undo) {
		trace_map_account_lost_without_ring(traces, count);
		undo_end(undo);
	}
}

void collect_flush(struct subscription *subscription, struct drain_scratch *scratch, bool is_last)
{
	FOR_EACH_DRAIN(drain, subscription)
		drain_count_losses(drain, is_last);
	count_lost_without_ring(&subscription->traces);
	if (subscription->traces.needs_own_trace)
		trace_map_get_own(&subscription->traces);
	journal_collect(&subscription->traces, scratch, is_last);
	FOR_EACH_IMAGE(image, &subscription->traces) {
		if (image->trace)
			trace_store_losses(image->trace);
	}
}

void collect_all(struct subscription *subscription, struct drain_scratch *scratch, bool is_last)
{
	if (subscription->traces.session->options.flight) {
		subscription->traces.drained_ns = lttctf_monotonic_ns();
		flight_copy_and_store(subscription, scratch);
	} else {
		collect_events(subscription, scratch, DRAIN_ALL_FORCED);
	}
	collect_flush(subscription, scratch, is_last);
}

void collect_snapshot(const struct subscription *subscription, struct drain_scratch *scratch,
		      struct store *store)
{
	struct subscription *copy = subscription_copy(subscription, store);

	collect_all(copy, scratch, false);
	ends_store(&copy->traces, subscription->producers, ENDS_OF_OPEN_TRACES);
	subscription_close_traces(copy);
	trace_map_report_losses(&copy->traces, store->summary);
	subscription_free(copy);
}

void collect_discard(struct subscription *subscription, struct drain_scratch *scratch)
{
	struct store *store = subscription->traces.store;
	struct summary summary = { .totals = &(struct totals){ 0 } };
	struct store nowhere = UNOPENED_STORE;

	nowhere.undo = store->undo;
	nowhere.summary = &summary;
	subscription_close_traces(subscription);
	subscription->traces.store = &nowhere;
	collect_all(subscription, scratch, false);
	subscription_close_traces(subscription);
	subscription->traces.store = store;
	summary_free(&summary);

	producers_clear_counts(subscription->producers);
	FOR_EACH_IMAGE(image, &subscription->traces) {
		image->counts = (struct loss_counts){ 0 };
		image->is_counted = false;
	}
}
