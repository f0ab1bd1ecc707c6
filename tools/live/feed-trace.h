/* One trace of a feed, whose metadata and streams grow in memory. */
#ifndef LTTCTF_LIVE_FEED_TRACE_H
#define LTTCTF_LIVE_FEED_TRACE_H

#include "tools/live/feed-set.h"
#include "tools/protocol/frame.h"

struct feed_stream {
	struct ctf_stream stream; /* first, so that an item leads here */
	struct feed_stream *next;
	struct feed_set *set; /* NULL until the stream is opened */
	struct stream_state state;
	uint32_t number;
	struct buffer bytes; /* the packets from the one that is being read on */
	size_t old_size; /* how many of them are from before the last pause */
};

/* Starts as { 0 }. */
struct feed_trace {
	struct feed_trace *next;
	struct feed_set *set; /* these two are NULL until its metadata has been read */
	struct ctf_trace *trace; /* it lasts as long as the set */
	struct feed_trace *partner; /* the other trace of its image, from inside or outside */
	struct feed_stream *streams;
	struct buffer new_metadata;
	struct buffer new_pairs;
	struct buffer versions; /* pointers to its metadata; open spans may use the earlier */
	bool has_all_frames;
	bool has_ended;
};

void feed_trace_add_packet(struct feed_trace *own, uint32_t stream, const char *bytes, size_t size);

/* Parses and drops the text that came last. Returns NULL if that is invalid. */
struct ctf_metadata *feed_trace_parse_metadata(struct feed_trace *own);

void feed_trace_join_set(struct feed_trace *own, struct feed_set *set);
void feed_trace_set_metadata(struct feed_trace *own, struct ctf_metadata *metadata);

/* Adds its streams to the merge, with all that has come for them. */
void feed_trace_resume(struct feed_trace *own, struct ctf_merge *merge, uint64_t until);

/* Drops the packets that have been read. Returns how many bytes are left. */
size_t feed_trace_trim(struct feed_trace *own);

void feed_metadata_free(struct buffer *pointers);

/* The metadata goes now, or else with the set. */
void feed_trace_free(struct feed_trace *own, bool frees_metadata);

#endif
