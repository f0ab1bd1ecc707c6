/* Finds the threads that can never run again, from the last wait of each. */
#include "tools/analysis/analyzers/thread-states.h"

#include <sys/param.h>

struct node {
	const struct thread_times *times;
	struct node *next; /* the thread that it waits for */
	const struct node *reached_from;
	struct deadlock *deadlock; /* that it is in or waits for */
};

/* A thread that has exited counts, since a hung process often ends by being killed. */
static bool waits_for_ever(const struct thread_times *times)
{
	const struct thread_wait *wait = times->wait;

	return wait && wait->owner && !wait->has_timeout &&
	       (times->state == STATE_BLOCKED || times->has_exited) &&
	       wait_kind_has_thread(wait->kind);
}

/* Some programs unlock a mutex from another thread, so a waiter that then exited was not stuck. */
static bool is_abandoned(const struct thread_times *times)
{
	const struct ctf_process_end *end = times->thread->process->end;

	return waits_for_ever(times) && times->wait->is_owner_gone &&
	       times->wait_end - times->wait_begin > CLOCK_ERROR_NS &&
	       (!times->has_exited || (end && end->state == CTF_KILLED));
}

/* The polls were made one after another, so the waits must also have held at one time. */
static size_t cycle_length(const struct node *first)
{
	const struct node *node = first;
	int64_t begin = INT64_MIN;
	int64_t end = INT64_MAX;
	size_t length = 0;

	do {
		begin = MAX(begin, node->times->wait_begin);
		end = MIN(end, node->times->wait_end);
		length++;
	} while ((node = node->next) != first);
	return end - begin > CLOCK_ERROR_NS ? length : 0;
}

static struct deadlock *make_deadlock(struct arena *arena, struct node *node, size_t count)
{
	struct deadlock *deadlock = arena_alloc(arena, sizeof(*deadlock));

	*deadlock = (struct deadlock){ .threads = arena_alloc(arena, count * sizeof(void *)),
				       .count = count,
				       .is_cycle = node->next };
	for (size_t i = 0; i < count; i++, node = node->next) {
		deadlock->threads[i] = node->times;
		node->deadlock = deadlock;
	}
	return deadlock;
}

/* A mutex in shared memory may be held in another process. */
static struct node *link_nodes(const struct thread_states *states)
{
	struct node *nodes = xcalloc(states->threads.count + 1, sizeof(*nodes));
	struct dictionary by_tid = { 0 };

	FOR_EACH_VALUE(const struct thread_times, times, &states->threads) {
		struct node *node = &nodes[dictionary_index(times)];

		node->times = times;
		*DICTIONARY_GET(&by_tid, struct node *, KEY(times->thread->process->host),
				times->thread->tid) = node;
	}
	FOR_EACH_VALUE(const struct thread_times, times, &states->threads) {
		struct node **owner;

		if (!waits_for_ever(times) || times->wait->is_owner_gone)
			continue;
		owner = DICTIONARY_FIND(&by_tid, KEY(times->thread->process->host),
					times->wait->owner);
		nodes[dictionary_index(times)].next = owner ? *owner : NULL;
	}
	dictionary_free(&by_tid);
	return nodes;
}

const struct deadlock *thread_states_deadlocks(const struct thread_states *states)
{
	struct node *nodes = link_nodes(states);
	struct deadlock *first = NULL;
	struct deadlock **end = &first;

	for (struct node *start = nodes; start->times; start++) {
		struct node *last = start;
		size_t count = 0;

		if (start->reached_from)
			continue;
		for (last->reached_from = start; last->next && !last->next->reached_from;)
			(last = last->next)->reached_from = start;
		if (last->next && last->next->reached_from == start)
			count = cycle_length(last = last->next);
		else if (!last->next)
			count = is_abandoned(last->times);
		else
			last = last->next;
		if (count) {
			*end = make_deadlock(&states->analysis->arena, last, count);
			end = &(*end)->next;
		}
		for (struct node *at = start; last->deadlock && !at->deadlock; at = at->next)
			(at->deadlock = last->deadlock)->stuck_behind++;
	}
	free(nodes);
	return first;
}
