/*
 * Reads a live session's frames (tools/protocol/frame.h), and gives their items to a listener in
 * the order of time. The packets stay in memory, and only until they have been read.
 *
 * Traces are grouped into small sets as they begin. A set is freed once all its traces have ended,
 * with all that the listener made of them. So memory follows the processes that are alive, and
 * nothing that reads a set has to forget a single process.
 */
#ifndef LTTCTF_LIVE_FEED_H
#define LTTCTF_LIVE_FEED_H

#include "tools/live/feed-set.h"
#include "tools/protocol/frame.h"

struct feed_listener {
	void (*open_set)(void *context, struct feed_set *set);
	void (*close_set)(void *context, struct feed_set *set);
	/* `state` is the set's. `stream` starts zeroed, and is the listener's to use. */
	void (*take)(void *state, struct stream_state *stream, const struct ctf_item *item);
	/* These may be NULL. With them, a trace's metadata goes as soon as its image has ended. */
	void (*start_trace)(void *state, const struct ctf_trace *trace);
	void (*end_trace)(void *state, const struct ctf_trace *trace);
};

/* Starts with its first five members, and must not move. */
struct feed {
	const struct feed_listener *listener;
	void *context;
	size_t kept_sets; /* how many are left open after their end, the latest ones */
	struct pairs choices; /* each `event` and `filter` that selects items; they must be valid */
	int fd; /* it must not block */

	uint64_t events; /* without those that describe a process */
	uint64_t lost;
	uint64_t faults; /* parts that could not be read */
	bool was_unordered; /* too much was waiting, so some items were given too early */
	bool was_restarted; /* a new daemon has taken over */
	bool is_closed; /* the descriptor has no more */
	bool has_ended; /* the session has, and all its items have been given */

	struct feed_set *sets;
	struct frame_reader reader;
	uint64_t next_serial;
	struct request_budget requests;
	uint32_t rule_changes;
	bool may_mispair;
	struct map traces_by_id;
	struct feed_trace *traces; /* the earliest first */
	struct feed_trace **traces_end;
	size_t unread_bytes;
	struct ctf_merge merge;
};

#define FOR_EACH_SET(set, feed) for (struct feed_set *set = (feed)->sets; set; set = set->next)

/* Gives the items up to the daemon's next pause. Returns false if that has yet to come. */
bool feed_advance(struct feed *feed);

/* Whether it is of the stream that describes its process. */
bool feed_item_is_of_journal(const struct ctf_item *item);

/* Adds the reasons why requests may be missing, or their times wrong. */
void feed_add_request_warnings(const struct feed *feed, struct pairs *warnings);

/* Gives all that is left, and ends every trace. */
void feed_flush(struct feed *feed);

void feed_free(struct feed *feed);

#endif
