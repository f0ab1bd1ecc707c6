/* Sends a session as frames (tools/protocol/frame.h) to a --pipe command or a watcher's socket. */
#ifndef LTTCTF_SESSIOND_STORE_PIPE_SENDER_H
#define LTTCTF_SESSIOND_STORE_PIPE_SENDER_H

#include "tools/protocol/frame.h"
#include "tools/sessiond/store/send-queue.h"
#include "tools/sessiond/store/totals.h"

struct pipe_sender {
	struct send_queue queue;
	uint64_t soft_limit; /* with more bytes queued, events are left in their rings */
	uint64_t serial;
	uint64_t paused_at; /* the serial after the last pause */
	uint64_t bytes_read_before; /* when a stop last checked on the reader */
};

/* How much the reader has taken, and whether more waits for it, in the pipe or in the queue. */
uint64_t pipe_sender_bytes_read(const struct pipe_sender *sender);
bool pipe_sender_has_unread_bytes(const struct pipe_sender *sender);

void pipe_sender_open(struct pipe_sender *sender, int fd, uint64_t soft_limit);

/* Returns 0, -EPIPE once the pipe is broken, or -ENOBUFS while the queue is over its hard limit. */
int pipe_sender_send(struct pipe_sender *sender, struct frame_head head, const char *body,
		     size_t size, uint64_t events);

/*
 * The same for a frame that may still grow, of which a trace can have one. It waits, with all
 * behind it, until those frames are as large as it is, its trace ends, or half a second has passed.
 */
int pipe_sender_hold(struct pipe_sender *sender, struct frame_head head, const char *body,
		     size_t size);

/* Adds to the body of the trace's held frame. Returns false if there is none. */
bool pipe_sender_extend_held(struct pipe_sender *sender, uint64_t trace, const char *bytes,
			     size_t size);

/* Sends what it can. If the pipe is broken, the queued events count as lost and not as stored. */
void pipe_sender_poll(struct pipe_sender *sender, struct totals *totals);

/* Tells the receiver that it has all events up to this value of the session's clock. */
void pipe_sender_pause(struct pipe_sender *sender, uint64_t time, uint64_t lost,
		       uint32_t rule_changes);

/* Returns how long the queue has made no progress, or 0 if it is empty. */
uint64_t pipe_sender_stalled_ns(const struct pipe_sender *sender);

static inline bool pipe_sender_is_congested(const struct pipe_sender *sender)
{
	return sender->queue.bytes > sender->soft_limit;
}

#endif
