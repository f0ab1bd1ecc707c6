/* What one session takes from one buffer file: its traces, its rings and their writers. */
#ifndef LTTCTF_SESSIOND_DRAIN_SUBSCRIPTION_H
#define LTTCTF_SESSIOND_DRAIN_SUBSCRIPTION_H

#include "tools/sessiond/drain/producer.h"

struct family {
	struct trace_map traces;
	struct drain *drains; /* a list, in the order of the rings */
	struct drain *last_drain;
	struct writer *writers; /* a list */
};

#define FOR_EACH_DRAIN(name, family) \
	for (struct drain *name = (family)->drains; name; (name) = (name)->next)

struct family *family_create(struct session *session, struct store *store,
			     const struct buffer_file *file);

/* The copy reads on from the same positions into another store, and leaves the rings unchanged. */
struct family *family_copy(const struct family *original, struct store *store);

void family_add_ring(struct family *family, uint32_t ring);

/* Finishes every trace. Later events start new ones. */
void family_close_traces(struct family *family);

/* Finishes and forgets the sharing children that are done. Their events must have been stored. */
void family_dismiss_guests(struct family *family);

/* Its traces must be closed. */
void family_free(struct family *family);

#endif
