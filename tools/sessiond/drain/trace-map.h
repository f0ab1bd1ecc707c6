/*
 * The traces that one buffer file gives one session: one for the process that made the file, and
 * one for each sharing child, which is a child that writes to its parent's file.
 */
#ifndef LTTCTF_SESSIOND_DRAIN_TRACE_MAP_H
#define LTTCTF_SESSIOND_DRAIN_TRACE_MAP_H

#include "tools/sessiond/session/trace.h"
#include "tools/sessiond/source/exit-status.h"

/* A process image is a process between two execs. */
struct image {
	struct lttctf_owner process;
	struct loss_counts counts; /* over all its chunks */
	struct trace *trace; /* NULL until it has something for the current chunk */
	uint64_t journal_stored; /* its entries before this position are in some chunk */
	bool is_counted; /* it is in the session's count of processes */
	bool is_done; /* its LTTCTF_RECORD_CHILD_DONE entry has been read */
};

struct trace_map {
	struct session *session;
	struct store *store;
	const struct buffer_file *file;
	struct exit_watch *own_watch; /* of the process that made the file */
	struct image **images; /* sorted by process key */
	size_t image_count;
	size_t capacity;
	/* Whether the file's own process gets a trace even if it has no events. */
	bool needs_own_trace;

	uint64_t drained_ns; /* the rings hold no event from before this time */
	uint64_t journal_position;
	uint64_t journal_furthest; /* the highest that the position has been */
	uint64_t journal_key_limit; /* every entry read so far has a lower key */
	bool must_reread_journal; /* a new trace needs entries that were skipped */
	uint64_t journal_losses;
};

#define FOR_EACH_IMAGE(name, traces)                                                       \
	for (struct image **name##_at = (traces)->images, *name;                           \
	     name##_at != (traces)->images + (traces)->image_count && (name = *name##_at); \
	     name##_at++)

struct trace_map trace_map_make(struct session *session, struct store *store,
				const struct buffer_file *file);
void trace_map_free(struct trace_map *traces);

/* Makes the trace if there is none. Returns NULL for a key that the file never gave out. */
struct trace *trace_map_get(struct trace_map *traces, const struct lttctf_owner *process);
struct trace *trace_map_get_own(struct trace_map *traces);
struct image *trace_map_find_image(const struct trace_map *traces, uint32_t key);

/* Adds a notice for each process that has lost events. */
void trace_map_report_losses(const struct trace_map *traces, struct summary *summary);

/* These finish all traces, or remove the images that are done. No drain may still use them. */
void trace_map_finish_all(struct trace_map *traces);
void trace_map_remove_done(struct trace_map *traces);

/* Returns how many events of threads without a ring are not yet counted as lost. */
static inline uint64_t lost_without_ring_in(const struct buffer_file *file, unsigned int session)
{
	const struct lttctf_buffer_header *header = buffer_file_live_header(file);

	return header->lost_without_ring[session] - header->lost_without_ring_accounted[session];
}

static inline uint64_t trace_map_lost_without_ring(const struct trace_map *traces)
{
	return lost_without_ring_in(traces->file, traces->session->index);
}

static inline void trace_map_account_lost_without_ring(const struct trace_map *traces,
						       uint64_t count)
{
	buffer_file_live_header(traces->file)
		->lost_without_ring_accounted[traces->session->index] += count;
}

#endif
