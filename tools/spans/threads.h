/*
 * Says which thread an item is from. A thread belongs to a process image, not to a trace: all
 * traces of one image, such as the chunks of a rotated session, share their threads.
 */
#ifndef LTTCTF_SPANS_THREADS_H
#define LTTCTF_SPANS_THREADS_H

#include "tools/ctf/read/images.h"
#include "tools/ctf/read/stream.h"

struct thread_key {
	size_t image; /* Other tracers put many processes in one trace, and so in one image. */
	int64_t pid;
	int64_t tid;
	/* Without a thread id, each stream counts as a thread. Else NULL. */
	const char *stream_path;
};

/* Starts as { 0 }, and serves one set of traces. */
struct thread_table {
	struct dictionary threads;
	struct map latest; /* for each stream, the thread of its latest item */
	const char *last_path; /* of the stream that was looked up last */
	void **last_slot; /* its entry in `latest` */
};

static inline size_t image_number(const struct ctf_trace *trace)
{
	return ctf_primary_trace(trace)->index;
}

/* The caller's state for the item's thread, which starts as `size` zeroes and never moves. */
void *thread_table_get(struct thread_table *table, const struct ctf_item *item, size_t size);

/* The state of the thread with this id in the same process, or NULL. */
void *thread_table_sibling(const struct thread_table *table, const void *thread, int64_t tid);

static inline const struct thread_key *thread_key_of(const void *thread)
{
	return (const void *)dictionary_key(thread);
}

void thread_table_free(struct thread_table *table);

#endif
