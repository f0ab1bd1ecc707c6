/* What one session collects from one buffer file: traces, rings, and the rings' producers. */
#ifndef LTTCTF_SESSIOND_DRAIN_SUBSCRIPTION_H
#define LTTCTF_SESSIOND_DRAIN_SUBSCRIPTION_H

#include "tools/sessiond/drain/producer.h"

struct subscription {
	struct trace_map traces;
	struct drain *drains; /* a list, in the order of the rings */
	struct drain *last_drain;
	struct producer *producers; /* a list */
};

#define FOR_EACH_DRAIN(name, subscription) \
	for (struct drain *name = (subscription)->drains; name; (name) = (name)->next)

struct subscription *subscription_create(struct session *session, struct store *store,
					 const struct buffer_file *file);

/* The copy reads on from the same positions into another store, and leaves the rings unchanged. */
struct subscription *subscription_copy(const struct subscription *original, struct store *store);

void subscription_add_ring(struct subscription *subscription, uint32_t ring);

/* Finishes every trace. Later events start new ones. */
void subscription_close_traces(struct subscription *subscription);

/* Finishes and forgets the sharing children that are done. Their events must have been stored. */
void subscription_remove_done_children(struct subscription *subscription);

/* Its traces must be closed. */
void subscription_free(struct subscription *subscription);

#endif
