#include "tools/sessiond/drain/subscription.h"

#include "tools/sessiond/source/ids.h"

struct subscription *subscription_create(struct session *session, struct store *store,
					 const struct buffer_file *file)
{
	struct subscription *subscription = xcalloc(1, sizeof(*subscription));

	subscription->traces = trace_map_make(session, store, file);
	return subscription;
}

static struct drain *add_drain(struct subscription *subscription, uint32_t ring)
{
	struct drain *drain = xcalloc(1, sizeof(*drain));

	*drain = (struct drain){ .traces = &subscription->traces, .ring = ring };
	*(subscription->last_drain ? &subscription->last_drain->next : &subscription->drains) =
		drain;
	subscription->last_drain = drain;
	return drain;
}

struct subscription *subscription_copy(const struct subscription *original, struct store *store)
{
	struct subscription *copy =
		subscription_create(original->traces.session, store, original->traces.file);

	FOR_EACH_DRAIN(drain, original) {
		struct drain *added = add_drain(copy, drain->ring);

		added->reader = drain->reader;
		added->progress = drain->progress;
	}
	return copy;
}

void subscription_add_ring(struct subscription *subscription, uint32_t ring)
{
	const struct buffer_file *file = subscription->traces.file;
	int32_t pid = ids_pid(file, buffer_file_ring(file, ring)->pid);
	struct producer *producer =
		producer_get(&subscription->producers, &subscription->traces, pid);
	struct drain *drain = add_drain(subscription, ring);

	drain_start(drain);
	drain->next_of_producer = producer->drains;
	producer->drains = drain;
}

void subscription_close_traces(struct subscription *subscription)
{
	FOR_EACH_DRAIN(drain, subscription)
		drain_release_stream(drain);
	trace_map_finish_all(&subscription->traces);
}

void subscription_remove_done_children(struct subscription *subscription)
{
	struct trace_map *traces = &subscription->traces;
	bool any_is_done = false;

	FOR_EACH_IMAGE(image, traces)
		any_is_done |= image->is_done;
	if (!any_is_done)
		return;
	/* What a ring has discarded since its last sync record counts for that record's owner. */
	FOR_EACH_DRAIN(drain, subscription) {
		const struct trace *trace = drain->stream ? drain->stream->trace : NULL;
		const struct image *image =
			trace ? trace_map_find_image(traces, trace->process.process_key) : NULL;

		if (image && image->is_done) {
			drain_count_losses(drain, false);
			drain_release_stream(drain);
		}
	}
	trace_map_remove_done(traces);
}

void subscription_free(struct subscription *subscription)
{
	while (subscription->drains) {
		struct drain *drain = subscription->drains;

		subscription->drains = drain->next;
		free(drain);
	}
	producers_free(subscription->producers);
	trace_map_free(&subscription->traces);
	free(subscription);
}
