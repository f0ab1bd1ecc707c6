/*
 * How long each peer takes to answer a client: from the start of the first send that has had no
 * reply, to the end of the next call that receives something from that peer.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_REPLIES_H
#define LTTCTF_ANALYSIS_ANALYZERS_REPLIES_H

#include "tools/analysis/analyzers/targets.h"

/* The event has moved a message or some bytes through the socket. */
void replies_note_transfer(struct targets *targets, struct description *socket, struct target *peer,
			   const struct event *event, bool is_send);

/* The event shows the program that no reply will come. */
void replies_note_end(struct targets *targets, struct description *socket,
		      const struct event *event);

/* Closes these descriptors of the event's process, which ends its waits on them. */
void replies_close(struct targets *targets, const struct event *event, uint32_t first,
		   uint32_t last);

/* Counts the sends that still wait as unanswered. All processes must have ended. */
void replies_finish(struct targets *targets);

#endif
