/*
 * What one buffer file yields in one session: its rings, and a trace for its own process and for
 * each guest.
 */
#ifndef LTTCTF_SESSIOND_DRAIN_SUBSCRIPTION_H
#define LTTCTF_SESSIOND_DRAIN_SUBSCRIPTION_H

#include "tools/sessiond/drain/producer.h"
#include "tools/sessiond/session/trace.h"

struct member {
	struct lttctf_owner process;
	struct counts counts; /* over all its chunks */
	struct trace *trace; /* NULL until it has something for the present chunk */
	uint64_t journal_stored; /* its entries before this are in some chunk */
	bool is_counted; /* among the session's processes */
	bool is_done; /* its farewell has been read */
};

struct family {
	struct session *session;
	struct store *store;
	const struct buffer_file *file;
	struct member **members; /* in the order of their keys */
	size_t member_count;
	size_t capacity;
	struct drain *drains; /* a list, in the order of the rings */
	struct drain *last_drain;
	struct writer *writers; /* a list */

	/* Whether its own process gets a trace though it has nothing to put there. */
	bool owes_own_trace;
	uint64_t journal_position;
	uint64_t journal_frontier; /* the same, but never set back */
	uint64_t journal_keys; /* no entry before the frontier has this key, or a higher one */
	bool must_reread_journal; /* a new trace needs entries that were passed over */
	uint64_t journal_losses;
};

#define FOR_EACH_MEMBER(name, family)                                                        \
	for (struct member **name##_at = (family)->members, *name;                           \
	     name##_at != (family)->members + (family)->member_count && (name = *name##_at); \
	     name##_at++)

struct family *family_create(struct session *session, struct store *store,
			     const struct buffer_file *file);

/* Makes it if need be. NULL for a key that the file never gave out. */
struct trace *family_trace_of(struct family *family, const struct lttctf_owner *process);
struct trace *family_own_trace(struct family *family);

struct member *family_find_member(const struct family *family, uint32_t key);

/* The events of threads with no ring that have yet to be accounted for. */
static inline uint64_t ringless_events_in(const struct buffer_file *file, unsigned int session)
{
	const struct lttctf_buffer_header *header = buffer_file_live_header(file);

	return header->lost_without_ring[session] - header->lost_without_ring_accounted[session];
}

static inline uint64_t family_ringless_events(const struct family *family)
{
	return ringless_events_in(family->file, family->session->index);
}

static inline void family_account_for_ringless(const struct family *family, uint64_t count)
{
	buffer_file_live_header(family->file)
		->lost_without_ring_accounted[family->session->index] += count;
}

/* Finishes every trace. Later events start new ones. */
void family_close_traces(struct family *family);

/* Finishes the traces of the guests that have left, and forgets them. Their events must be stored.
 */
void family_dismiss_guests(struct family *family);

/* Adds a notice for each process that has lost events. */
void family_tell_losses(const struct family *family, struct tally *tally);

/* Its traces must be closed. */
void family_free(struct family *family);

#endif
