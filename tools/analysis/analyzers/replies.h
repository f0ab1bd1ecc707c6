/*
 * How long each peer takes to answer a client: from the start of the first send that has had no
 * reply, to the end of the next call that receives something from that peer.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_REPLIES_H
#define LTTCTF_ANALYSIS_ANALYZERS_REPLIES_H

#include "tools/analysis/analyzers/targets.h"

/* The event has moved some bytes through the socket. */
void replies_note_transfer(struct targets *targets, struct description *socket, struct target *peer,
			   const struct event *event, bool is_send);

/* Call it once the number has left the table, while holding one reference. */
void replies_note_close(struct targets *targets, struct description *socket,
			const struct event *event);

/* Counts the sends that still wait as unanswered. */
void replies_finish(struct targets *targets);

#endif
