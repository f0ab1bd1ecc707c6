/*
 * Chooses the stacks that a trace stores: those that its events use. An event and its stack may be
 * read in either order, so a stack that is not wanted yet is kept as its position in the journal.
 */
#ifndef LTTCTF_SESSIOND_SESSION_USED_STACKS_H
#define LTTCTF_SESSIOND_SESSION_USED_STACKS_H

#include "tools/common/map.h"
#include "tools/sessiond/encode/event-kinds.h"

/* Starts as { 0 }. */
struct used_stacks {
	struct map states; /* by id */
	struct map callers; /* of those that were passed over, and go on in another stack */
	/* The positions of stacks that were passed over and are now wanted. The caller empties it.
	 */
	uint64_t *due;
	size_t due_count;
	size_t capacity;
	size_t passed_count;
};

/* The records must have been encoded with these kinds, which shows that they are valid. */
void used_stacks_add_events(struct used_stacks *stacks, const struct event_kinds *kinds,
			    const char *records, const char *end);

/*
 * Returns whether the stack at this position is to be stored now, after those that are due. If not,
 * it is passed over. `callers` is the id of the stack in which it goes on, or 0.
 */
bool used_stacks_offer(struct used_stacks *stacks, uint32_t id, uint32_t callers,
		       uint64_t position);

/* Makes all that were passed over due. */
void used_stacks_want_all(struct used_stacks *stacks);

void used_stacks_free(struct used_stacks *stacks);

#endif
