/* Who holds each lock and who waits for it, and which holders each wait is laid to. */
#include "tools/analysis/analyzers/locks.h"

/* The order is noted against this many of the latest holds; the earlier ones follow from theirs. */
#define MAX_ORDERED_HOLDS 16
#define MAX_BLAMED 64

struct lock_user *lock_user_of(struct locks *locks, struct thread *thread)
{
	if (!thread->slots[THREAD_LOCKS])
		thread->slots[THREAD_LOCKS] =
			arena_copy(&locks->analysis->arena, &(struct lock_user){ .thread = thread },
				   sizeof(struct lock_user));
	return thread->slots[THREAD_LOCKS];
}

static void add_wait_share(struct dictionary *shares, const struct wait_share *more)
{
	struct wait_share *share = DICTIONARY_GET(shares, struct wait_share, KEY(more->lock),
						  KEY(more->thread), KEY(more->stack));

	*share = (struct wait_share){ more->lock, more->thread, more->stack, share->ns + more->ns,
				      share->waits + 1 };
}

/* Each moment of a wait is laid at one holder's door, even where several share the lock. */
static void blame_holder(struct lock_user *waiter, const struct hold *hold, int64_t now)
{
	int64_t from = hold->since > waiter->blamed_until ? hold->since : waiter->blamed_until;
	size_t at = 0;

	if (now <= from || hold->user == waiter)
		return;
	waiter->blamed_until = now;
	while (at < waiter->blamed_count && (waiter->blamed[at].thread != hold->user->thread ||
					     waiter->blamed[at].stack != hold->stack))
		at++;
	if (at == MAX_BLAMED)
		return;
	if (at == waiter->blamed_count) {
		waiter->blamed = xgrow(waiter->blamed, &waiter->blamed_capacity,
				       ++waiter->blamed_count, sizeof(struct wait_share));
		waiter->blamed[at] =
			(struct wait_share){ hold->lock, hold->user->thread, .stack = hold->stack };
	}
	waiter->blamed[at].ns += now - from;
}

void lock_drop_hold(struct locks *locks, struct hold *hold)
{
	struct hold **link = &hold->lock->holders;

	while (*link != hold)
		link = &(*link)->next_of_lock;
	*link = hold->next_of_lock;
	for (link = &hold->user->holds; *link != hold;)
		link = &(*link)->next_of_thread;
	*link = hold->next_of_thread;
	hold->next_of_lock = locks->free_holds;
	locks->free_holds = hold;
}

static struct hold *hold_by(const struct lock *lock, const struct lock_user *user)
{
	struct hold *hold = lock->holders;

	while (hold && hold->user != user)
		hold = hold->next_of_lock;
	return hold;
}

void lock_acquire(struct locks *locks, const struct event *event, struct lock *lock, bool is_shared)
{
	struct lock_user *user = lock_user_of(locks, event->thread);
	struct hold *hold = hold_by(lock, user);

	lock->acquisitions += event->is_counted;
	if (hold) {
		hold->depth++;
		return;
	}
	/* Any other holder has died, or its release was not seen. */
	while (lock->holders && !(is_shared && lock->holders->is_shared))
		lock_drop_hold(locks, lock->holders);
	hold = locks->free_holds ? locks->free_holds :
				   arena_alloc(&locks->analysis->arena, sizeof(*hold));
	locks->free_holds = hold->next_of_lock;
	*hold = (struct hold){
		.lock = lock,
		.user = user,
		.next_of_lock = lock->holders,
		.next_of_thread = user->holds,
		.stack = event_stack(event),
		.since = event->time,
		.depth = 1,
		.is_shared = is_shared,
	};
	lock->holders = user->holds = hold;
}

void lock_release(struct locks *locks, const struct event *event, struct lock *lock)
{
	struct hold *hold = hold_by(lock, lock_user_of(locks, event->thread));

	/* A plain mutex lets another thread unlock it. */
	if (!hold && lock->holders && !lock->holders->is_shared)
		hold = lock->holders;
	if (!hold || --hold->depth)
		return;
	if (event->is_counted && event->time > hold->since)
		lock->held_ns += event->time - hold->since;
	for (struct lock_user *waiter = lock->waiters; waiter; waiter = waiter->next_waiter)
		blame_holder(waiter, hold, event->time);
	lock_drop_hold(locks, hold);
}

void lock_stop_waiting(struct lock_user *user)
{
	struct lock_user **link = user->wanted ? &user->wanted->waiters : NULL;

	if (!link)
		return;
	while (*link != user)
		link = &(*link)->next_waiter;
	*link = user->next_waiter;
	user->wanted = NULL;
}

void lock_start_waiting(struct locks *locks, const struct event *event, struct lock *lock,
			bool is_shared)
{
	struct lock_user *user = lock_user_of(locks, event->thread);
	const struct hold *hold = hold_by(lock, user) ? NULL : user->holds;

	for (int i = 0; hold && i < MAX_ORDERED_HOLDS; i++, hold = hold->next_of_thread) {
		if (!is_shared || !hold->is_shared)
			lock_order_add(locks, hold, lock, event_stack(event));
	}
	lock_stop_waiting(user);
	user->wanted = lock;
	user->next_waiter = lock->waiters;
	user->blamed_until = event->time;
	user->blamed_count = 0;
	lock->waiters = user;
}

void lock_count_wait(struct locks *locks, struct thread *thread, struct lock *lock, int64_t now)
{
	const struct span_state *span = innermost_span(thread);
	struct lock_user *user = lock_user_of(locks, thread);
	uint64_t ns = span_elapsed(span, now);

	lock->waited_ns += ns;
	lock->waits++;
	lock->longest_ns = ns > lock->longest_ns ? ns : lock->longest_ns;
	if (lock->is_signal)
		return;
	add_wait_share(&locks->waiters,
		       &(struct wait_share){ lock, thread, span->stack, .ns = ns });
	/* A wait that timed out or never ended has its holder still. */
	if (lock->holders && user->wanted == lock)
		blame_holder(user, lock->holders, now);
	for (size_t i = 0; user->wanted == lock && i < user->blamed_count; i++)
		add_wait_share(&locks->holders, &user->blamed[i]);
}
