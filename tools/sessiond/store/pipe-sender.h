/* The sending end of a session that leaves as a stream of frames (tools/protocol/frame.h). */
#ifndef LTTCTF_SESSIOND_STORE_PIPE_SENDER_H
#define LTTCTF_SESSIOND_STORE_PIPE_SENDER_H

#include "tools/protocol/frame.h"
#include "tools/sessiond/store/send-queue.h"
#include "tools/sessiond/store/totals.h"

struct pipe_sender {
	struct send_queue queue;
	uint64_t soft_limit; /* with more waiting, events are best left in their rings */
	uint64_t serial;
	uint64_t paused_at; /* the serial after the last pause */
};

/* For a pipe: it holds bytes that its reader has not taken, or never took. */
bool pipe_sender_has_unread_bytes(const struct pipe_sender *sender);

void pipe_sender_open(struct pipe_sender *sender, int fd, uint64_t soft_limit);

/* Returns 0, -EPIPE once the link is broken, or -ENOBUFS while far too much is waiting. */
int pipe_sender_send(struct pipe_sender *sender, struct frame_head head, const char *body,
		     size_t size, uint64_t events);

/* Sends what it can. Events that wait on a broken link move from stored to lost. */
void pipe_sender_poll(struct pipe_sender *sender, struct totals *totals);

/* Tells the receiver that it has all there is for now, unless it knows that. */
void pipe_sender_pause(struct pipe_sender *sender, uint64_t lost);

/* How long the bytes that wait have not moved; 0 if none wait. */
uint64_t pipe_sender_stalled_ns(const struct pipe_sender *sender);

static inline bool pipe_sender_is_congested(const struct pipe_sender *sender)
{
	return sender->queue.bytes > sender->soft_limit;
}

#endif
