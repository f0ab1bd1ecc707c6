#include "tools/sessiond/session/used-stacks.h"

#include "tools/common/alloc.h"

/* A stack that was passed over has its position added to the last. */
enum { UNSEEN, USED, PASSED_OVER };

static void mark_one(struct used_stacks *stacks, uint64_t *state)
{
	if (*state >= PASSED_OVER) {
		stacks->due = xgrow(stacks->due, &stacks->capacity, stacks->due_count + 1,
				    sizeof(*stacks->due));
		stacks->due[stacks->due_count++] = *state - PASSED_OVER;
		stacks->passed_count--;
	}
	*state = USED;
}

/* A reader needs the stack of the callers first. That was offered first, and has no callers. */
static void mark_callers(struct used_stacks *stacks, uint32_t callers)
{
	uint64_t *state = callers ? map_find(&stacks->states, callers) : NULL;

	if (state)
		mark_one(stacks, state);
}

static void mark_used(struct used_stacks *stacks, uint64_t *state)
{
	const uint32_t *callers =
		*state >= PASSED_OVER ? map_find(&stacks->callers, map_key(state)) : NULL;

	if (callers)
		mark_callers(stacks, *callers);
	mark_one(stacks, state);
}

void used_stacks_add_events(struct used_stacks *stacks, const struct event_kinds *kinds,
			    const char *records, const char *end)
{
	uint32_t last = 0;

	while (records < end) {
		const struct lttctf_record_head *head = (const void *)records;
		uint32_t id = last;

		/* Its slot is the last, and we are little-endian. */
		if (head->id & LTTCTF_ID_WITH_STACK)
			id = *(const uint32_t *)(records +
						 event_kinds_find(kinds, head->id)->record_size -
						 sizeof(uint64_t));
		if (id != last)
			mark_used(stacks, map_get(&stacks->states, id));
		last = id;
		records += head->size;
	}
}

bool used_stacks_offer(struct used_stacks *stacks, uint32_t id, uint32_t callers, uint64_t position)
{
	uint64_t *state = map_get(&stacks->states, id);

	if (*state == UNSEEN) {
		*state = PASSED_OVER + position;
		stacks->passed_count++;
		if (callers)
			*(uint32_t *)map_get(&stacks->callers, id) = callers;
	} else if (*state == USED) {
		mark_callers(stacks, callers);
	}
	return *state == USED;
}

void used_stacks_want_all(struct used_stacks *stacks)
{
	uint64_t *state = NULL;

	while (stacks->passed_count && (state = map_next(&stacks->states, state)))
		mark_used(stacks, state);
}

void used_stacks_free(struct used_stacks *stacks)
{
	map_free(&stacks->states);
	map_free(&stacks->callers);
	free(stacks->due);
}
