/* The sending end of a session that leaves as a stream of frames (tools/protocol/frame.h). */
#ifndef LTTCTF_SESSIOND_STORE_PIPE_SENDER_H
#define LTTCTF_SESSIOND_STORE_PIPE_SENDER_H

#include "tools/protocol/frame.h"
#include "tools/sessiond/store/send-queue.h"
#include "tools/sessiond/store/totals.h"

struct link {
	struct outbox outbox;
	uint64_t comfortable_bytes; /* with more waiting, events are best left in their rings */
	uint64_t serial;
	uint64_t paused_at; /* the serial after the last pause */
};

/* For a pipe: it holds bytes that its reader has not taken, or never took. */
bool link_has_unread_bytes(const struct link *link);

void link_open(struct link *link, int fd, uint64_t comfortable_bytes);

/* Returns 0, -EPIPE once the link is broken, or -ENOBUFS while far too much is waiting. */
int link_send(struct link *link, struct frame_head head, const char *body, size_t size,
	      uint64_t events);

/* Sends what it can. Events that wait on a broken link move from stored to lost. */
void link_tend(struct link *link, struct totals *totals);

/* Tells the receiver that it has all there is for now, unless it knows that. */
void link_pause(struct link *link, uint64_t lost);

/* How long the bytes that wait have not moved; 0 if none wait. */
uint64_t link_stalled_ns(const struct link *link);

static inline bool link_is_congested(const struct link *link)
{
	return link->outbox.bytes > link->comfortable_bytes;
}

#endif
