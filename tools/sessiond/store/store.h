/* Where traces go: to a directory, to a pipe, or nowhere. */
#ifndef LTTCTF_SESSIOND_STORE_STORE_H
#define LTTCTF_SESSIOND_STORE_STORE_H

#include "tools/ctf/write/stream-file.h"
#include "tools/sessiond/store/pipe-sender.h"
#include "tools/sessiond/store/undo.h"

struct store {
	enum { STORE_NOWHERE, STORE_DIRECTORY, STORE_PIPE } kind;
	int directory; /* or -1 */
	int reserve_fd; /* a nameless file that reserves disk space, or -1 */
	const char *path; /* the directory; with a pipe, a folder for the receiver, or NULL */
	struct pipe_sender *sender;
	struct undo *undo; /* NULL for a snapshot, which leaves the rings as they are */
	struct summary *summary;
	uint64_t start_time; /* when it began, by the session's clock */
	uint64_t full_at; /* unless 0, the total of bytes at which its chunk is to end */
	const struct buffer *snapshot_causes; /* as facts; NULL unless it is a snapshot's */
	uint64_t periods_stored; /* how many periods of the history its folder's facts have */
};

#define UNOPENED_STORE ((struct store){ .kind = STORE_NOWHERE, .directory = -1, .reserve_fd = -1 })

/* What a store keeps of one trace. */
struct stored_trace {
	char *name; /* PROGRAM-PID; in a directory, with a suffix if that was taken */
	uint64_t id;
	size_t metadata_size; /* 0 until the trace has been written */
};

/* The path, folder and sender must outlive the store. Returns 0 or a negative errno value. */
int store_open_directory(struct store *store, const char *path);
void store_open_pipe(struct store *store, struct pipe_sender *sender, const char *folder);
/* The sender stays open, since the store does not own it. */
void store_close(struct store *store);

/* These three return 0 or a negative errno value. */
int store_put_metadata(struct store *store, struct stored_trace *trace, const char *text,
		       size_t size);
int store_put_clock_pairs(struct store *store, const struct stored_trace *trace, const char *bytes,
			  size_t size);
int store_put_packet(struct store *store, const struct stored_trace *trace,
		     struct ctf_stream_file *file, char *events, size_t size, uint64_t count);

/* Adds to the facts of a trace, or with NULL to the folder's. No event depends on the result. */
int store_put_facts(struct store *store, const struct stored_trace *trace,
		    const struct buffer *lines);

void store_end_trace(struct store *store, struct stored_trace *trace);

/* Tries to reserve disk space, so that the last count of losses fits even on a full disk. */
void store_reserve_space(struct store *store);
void store_release_space(struct store *store);

static inline bool store_is_congested(const struct store *store)
{
	return store->kind == STORE_PIPE && pipe_sender_is_congested(store->sender);
}

static inline bool store_is_full(const struct store *store)
{
	return store->full_at && store->summary->totals->bytes >= store->full_at;
}

#endif
