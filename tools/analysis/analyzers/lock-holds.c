/* Who holds each lock and who waits for it, and which holders each wait is laid to. */
#include "tools/analysis/analyzers/locks.h"

/* The order is noted against this many of the latest holds; the earlier ones follow from theirs. */
#define MOST_ORDERED 16
#define MOST_SUSPECTS 64

struct locker *locker_of(struct locks *locks, struct thread *thread)
{
	if (!thread->notes[THREAD_LOCKS])
		thread->notes[THREAD_LOCKS] =
			arena_copy(&locks->analysis->arena, &(struct locker){ .thread = thread },
				   sizeof(struct locker));
	return thread->notes[THREAD_LOCKS];
}

static void add_share(struct dictionary *shares, const struct share *more)
{
	struct share *share = DICTIONARY_GET(shares, struct share, KEY(more->lock),
					     KEY(more->thread), KEY(more->stack));

	*share = (struct share){ more->lock, more->thread, more->stack, share->ns + more->ns,
				 share->waits + 1 };
}

/* Each moment of a wait is laid at one holder's door, even where several share the lock. */
static void suspect(struct locker *waiter, const struct hold *hold, int64_t now)
{
	int64_t from = hold->since > waiter->blamed_until ? hold->since : waiter->blamed_until;
	size_t at = 0;

	if (now <= from || hold->locker == waiter)
		return;
	waiter->blamed_until = now;
	while (at < waiter->suspect_count && (waiter->suspects[at].thread != hold->locker->thread ||
					      waiter->suspects[at].stack != hold->stack))
		at++;
	if (at == MOST_SUSPECTS)
		return;
	if (at == waiter->suspect_count) {
		waiter->suspects = xgrow(waiter->suspects, &waiter->suspect_capacity,
					 ++waiter->suspect_count, sizeof(struct share));
		waiter->suspects[at] =
			(struct share){ hold->lock, hold->locker->thread, .stack = hold->stack };
	}
	waiter->suspects[at].ns += now - from;
}

void lock_drop_hold(struct locks *locks, struct hold *hold)
{
	struct hold **link = &hold->lock->holders;

	while (*link != hold)
		link = &(*link)->next_of_lock;
	*link = hold->next_of_lock;
	for (link = &hold->locker->holds; *link != hold;)
		link = &(*link)->next_of_locker;
	*link = hold->next_of_locker;
	hold->next_of_lock = locks->spare_holds;
	locks->spare_holds = hold;
}

static struct hold *hold_by(const struct lock *lock, const struct locker *locker)
{
	struct hold *hold = lock->holders;

	while (hold && hold->locker != locker)
		hold = hold->next_of_lock;
	return hold;
}

void lock_acquire(struct locks *locks, const struct event *event, struct lock *lock, bool is_shared)
{
	struct locker *locker = locker_of(locks, event->thread);
	struct hold *hold = hold_by(lock, locker);

	lock->acquisitions += event->counts;
	if (hold) {
		hold->depth++;
		return;
	}
	/* Any other holder has died, or its release was not seen. */
	while (lock->holders && !(is_shared && lock->holders->is_shared))
		lock_drop_hold(locks, lock->holders);
	hold = locks->spare_holds ? locks->spare_holds :
				    arena_alloc(&locks->analysis->arena, sizeof(*hold));
	locks->spare_holds = hold->next_of_lock;
	*hold = (struct hold){
		.lock = lock,
		.locker = locker,
		.next_of_lock = lock->holders,
		.next_of_locker = locker->holds,
		.stack = event_stack(event),
		.since = event->time,
		.depth = 1,
		.is_shared = is_shared,
	};
	lock->holders = locker->holds = hold;
}

void lock_release(struct locks *locks, const struct event *event, struct lock *lock)
{
	struct hold *hold = hold_by(lock, locker_of(locks, event->thread));

	/* A plain mutex lets another thread unlock it. */
	if (!hold && lock->holders && !lock->holders->is_shared)
		hold = lock->holders;
	if (!hold || --hold->depth)
		return;
	if (event->counts && event->time > hold->since)
		lock->held_ns += event->time - hold->since;
	for (struct locker *waiter = lock->waiters; waiter; waiter = waiter->next_waiter)
		suspect(waiter, hold, event->time);
	lock_drop_hold(locks, hold);
}

void locker_stop_waiting(struct locker *locker)
{
	struct locker **link = locker->wanted ? &locker->wanted->waiters : NULL;

	if (!link)
		return;
	while (*link != locker)
		link = &(*link)->next_waiter;
	*link = locker->next_waiter;
	locker->wanted = NULL;
}

void locker_start_waiting(struct locks *locks, const struct event *event, struct lock *lock,
			  bool is_shared)
{
	struct locker *locker = locker_of(locks, event->thread);
	const struct hold *hold = hold_by(lock, locker) ? NULL : locker->holds;

	for (int i = 0; hold && i < MOST_ORDERED; i++, hold = hold->next_of_locker) {
		if (!is_shared || !hold->is_shared)
			lock_order_add(locks, hold, lock, event_stack(event));
	}
	locker_stop_waiting(locker);
	locker->wanted = lock;
	locker->next_waiter = lock->waiters;
	locker->blamed_until = event->time;
	locker->suspect_count = 0;
	lock->waiters = locker;
}

void lock_count_wait(struct locks *locks, struct thread *thread, struct lock *lock, int64_t now)
{
	const struct span_state *span = innermost_span(thread);
	struct locker *locker = locker_of(locks, thread);
	uint64_t ns = span_age(span, now);

	lock->waited_ns += ns;
	lock->waits++;
	lock->longest_ns = ns > lock->longest_ns ? ns : lock->longest_ns;
	if (lock->is_signal)
		return;
	add_share(&locks->waiters, &(struct share){ lock, thread, span->stack, .ns = ns });
	/* A wait that timed out or never ended has its holder still. */
	if (lock->holders && locker->wanted == lock)
		suspect(locker, lock->holders, now);
	for (size_t i = 0; locker->wanted == lock && i < locker->suspect_count; i++)
		add_share(&locks->holders, &locker->suspects[i]);
}
