/* Who holds each lock. */
#include "tools/analysis/analyzers/locks.h"

struct lock_user *lock_user_of(struct locks *locks, struct thread *thread)
{
	struct lock_user *user = thread->slots[THREAD_LOCKS];

	if (user)
		return user;
	user = thread->slots[THREAD_LOCKS] = arena_alloc(&locks->analysis->arena, sizeof(*user));
	user->thread = thread;
	TAILQ_INIT(&user->holds);
	return user;
}

struct hold *lock_hold_by(const struct lock *lock, const struct lock_user *user)
{
	struct hold *first = TAILQ_FIRST(&lock->holds);
	struct hold **shared;

	if (!first || first->user == user)
		return first;
	shared = map_find(&user->shared_holds, KEY(lock));
	return shared ? *shared : NULL;
}

void lock_drop_hold(struct locks *locks, struct hold *hold)
{
	struct lock_user *user = hold->user;

	if (hold->is_shared)
		map_remove(&user->shared_holds, map_find(&user->shared_holds, KEY(hold->lock)));
	TAILQ_REMOVE(&hold->lock->holds, hold, of_lock);
	TAILQ_REMOVE(&user->holds, hold, of_user);
	hold->next_free = locks->free_holds;
	locks->free_holds = hold;
}

void lock_acquire(struct locks *locks, const struct event *event, struct lock *lock, bool is_shared)
{
	struct lock_user *user = lock_user_of(locks, event->thread);
	struct hold *hold = lock_hold_by(lock, user);

	lock->has_been_held = true;
	lock->acquisitions += event->is_counted;
	if (hold) {
		hold->depth++;
		return;
	}
	/* Any other holder has died, or its release was not seen. */
	while ((hold = TAILQ_FIRST(&lock->holds)) && !(is_shared && hold->is_shared))
		lock_drop_hold(locks, hold);
	hold = locks->free_holds ? locks->free_holds :
				   arena_alloc(&locks->analysis->arena, sizeof(*hold));
	locks->free_holds = hold->next_free;
	*hold = (struct hold){
		.lock = lock,
		.user = user,
		.stack = event_stack(event),
		.since = event->time,
		.depth = 1,
		.is_shared = is_shared,
		.is_selected = event->span ?
				       event->span->is_counted :
				       event->is_counted || event->time < locks->analysis->begin,
	};
	TAILQ_INSERT_TAIL(&lock->holds, hold, of_lock);
	TAILQ_INSERT_HEAD(&user->holds, hold, of_user);
	if (is_shared)
		*(struct hold **)map_get(&user->shared_holds, KEY(lock)) = hold;
}

void lock_release(struct locks *locks, const struct event *event, struct lock *lock)
{
	struct hold *hold = lock_hold_by(lock, lock_user_of(locks, event->thread));
	struct hold *first = TAILQ_FIRST(&lock->holds);

	/* It was taken before the trace began, so only its release shows by whom. */
	if (!lock->has_been_held && !TAILQ_EMPTY(&lock->open_waits) && locks->on_turn)
		locks->on_turn(locks->context, lock, event->thread,
			       TAILQ_FIRST(&lock->open_waits)->since, event->time);
	/* A plain mutex lets another thread unlock it. */
	if (!hold && first && !first->is_shared)
		hold = first;
	if (!hold || --hold->depth)
		return;
	if (event->is_counted && event->time > hold->since)
		lock->held_ns += event->time - hold->since;
	lock_drop_hold(locks, hold);
}
