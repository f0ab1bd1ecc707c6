/*
 * Turns frames (tools/protocol/frame.h) into trace directories. It trusts nothing in them: it makes
 * every directory itself, under names of its own choosing, and appends whole packets only.
 */
#ifndef LTTCTF_CTL_SESSION_RECEIVER_H
#define LTTCTF_CTL_SESSION_RECEIVER_H

#include "tools/common/map.h"
#include "tools/protocol/frame.h"

struct receiver {
	int directory;
	struct map traces; /* pointers to them, by id */
	uint64_t next_serial;
	uint64_t trace_count;
	uint64_t bytes;
	uint64_t missing_frames;
	uint64_t unusable_frames;
	uint64_t lost_events; /* as the sender last said */
	int error; /* the first errno value that writing gave */
	bool was_cut; /* an earlier sender's stream had no end */
	bool has_ended;
};

void receiver_add_frame(struct receiver *receiver, const struct frame_head *head, const char *body);

void receiver_free(struct receiver *receiver);

#endif
