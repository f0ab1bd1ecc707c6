/*
 * Finds when a wait for a condition variable became a wait for its mutex: at a signal, a broadcast,
 * the deadline or a cancellation. The call shows only its beginning and its end.
 *
 * A signal does not say whom it wakes, so it is given to the earliest sleeper, and handed on if
 * another thread turns out to have had it.
 */
#include "tools/analysis/analyzers/locks.h"

/*
 * A thread that leaves its mutex free for this long was not woken after all. Its signal came just
 * before it fell asleep, or went to a wait that began before the trace.
 */
#define LONGEST_WAKING_NS (20 * 1000 * 1000)

static void put_deadline(struct lock *mutex, size_t place, struct lock_user *user)
{
	mutex->deadlines[place - 1] = user;
	user->condition_wait.deadline_place = place;
}

static int64_t deadline_at(const struct lock *mutex, size_t place)
{
	return mutex->deadlines[place - 1]->condition_wait.deadline;
}

/* Fills an empty place of the heap with the user, and restores the order. */
static void sift_deadline(struct lock *mutex, size_t place, struct lock_user *user)
{
	int64_t deadline = user->condition_wait.deadline;

	for (; place > 1 && deadline < deadline_at(mutex, place / 2); place /= 2)
		put_deadline(mutex, place, mutex->deadlines[place / 2 - 1]);
	for (size_t child; (child = 2 * place) <= mutex->deadline_count; place = child) {
		child += child < mutex->deadline_count &&
			 deadline_at(mutex, child + 1) < deadline_at(mutex, child);
		if (deadline <= deadline_at(mutex, child))
			break;
		put_deadline(mutex, place, mutex->deadlines[child - 1]);
	}
	put_deadline(mutex, place, user);
}

static void remove_deadline(struct condition_wait *wait)
{
	struct lock *mutex = wait->mutex;

	if (!wait->deadline_place)
		return;
	if (wait->deadline_place <= --mutex->deadline_count)
		sift_deadline(mutex, wait->deadline_place, mutex->deadlines[mutex->deadline_count]);
	wait->deadline_place = 0;
}

/* Puts the user before `next` in the list, or else last. The list may be NULL. */
static void move_to_list(struct lock_user *user, struct user_list *list, struct lock_user *next)
{
	if (user->condition_wait.list)
		TAILQ_REMOVE(user->condition_wait.list, user, condition_wait.link);
	user->condition_wait.list = list;
	if (list && next)
		TAILQ_INSERT_BEFORE(next, user, condition_wait.link);
	else if (list)
		TAILQ_INSERT_TAIL(list, user, condition_wait.link);
}

void lock_advance(struct locks *locks, struct lock *lock, int64_t now)
{
	while (lock->deadline_count && deadline_at(lock, 1) <= now) {
		struct lock_user *user = lock->deadlines[0];
		struct condition_wait *wait = &user->condition_wait;

		remove_deadline(wait);
		lock_pass_time(locks, lock, wait->deadline);
		lock_wait_open(&wait->after_deadline, lock);
		if (!wait->after_signal.lock)
			move_to_list(user, NULL, NULL);
	}
	lock_pass_time(locks, lock, now);
}

void condition_wait_open(struct lock_user *user, struct lock *condition, struct lock *mutex,
			 int64_t deadline)
{
	condition_wait_close(user, WAIT_FAILED);
	user->condition_wait = (struct condition_wait){ condition, mutex, .since = mutex->time,
							.deadline = deadline };
	move_to_list(user, &condition->sleeping, NULL);
	if (user->cancel_time)
		lock_wait_open(&user->condition_wait.after_cancel, mutex);
	if (deadline == INT64_MAX)
		return;
	mutex->deadlines = xgrow(mutex->deadlines, &mutex->deadline_capacity,
				 ++mutex->deadline_count, sizeof(void *));
	sift_deadline(mutex, mutex->deadline_count, user);
}

static bool has_missed_signal(const struct lock_user *user)
{
	const struct lock_wait *wait = &user->condition_wait.after_signal;

	return (uint64_t)wait->lock->time - (uint64_t)wait->since - lock_wait_busy_ns(wait) >
	       LONGEST_WAKING_NS;
}

static void put_back_to_sleep(struct lock_user *user)
{
	struct condition_wait *wait = &user->condition_wait;
	struct user_list *sleeping = &wait->condition->sleeping;

	lock_wait_close(&wait->after_signal, false);
	move_to_list(user, wait->after_deadline.lock ? NULL : sleeping, TAILQ_FIRST(sleeping));
}

void condition_signal(struct locks *locks, struct lock *condition, bool is_broadcast, int64_t now)
{
	struct lock_user *user;

	while ((user = TAILQ_FIRST(&condition->woken))) {
		lock_advance(locks, user->condition_wait.mutex, now);
		if (!has_missed_signal(user))
			break;
		put_back_to_sleep(user);
	}
	while ((user = TAILQ_FIRST(&condition->sleeping))) {
		struct condition_wait *wait = &user->condition_wait;

		lock_advance(locks, wait->mutex, now);
		if (wait->after_deadline.lock)
			continue;
		lock_wait_open(&wait->after_signal, wait->mutex);
		move_to_list(user, &condition->woken, NULL);
		if (!is_broadcast)
			break;
	}
}

/* Either may be NULL. */
static void hand_on_signal(struct lock_user *from, struct lock_user *to)
{
	struct lock_wait *wait = from ? &from->condition_wait.after_signal : NULL;

	if (!wait || !to || wait->lock != to->condition_wait.mutex ||
	    wait->since < to->condition_wait.since)
		return;
	lock_wait_move(&to->condition_wait.after_signal, wait);
	move_to_list(to, from->condition_wait.list, from);
	put_back_to_sleep(from);
}

void condition_wait_close(struct lock_user *user, enum wait_outcome outcome)
{
	struct condition_wait *wait = &user->condition_wait;
	struct lock_wait *regaining = NULL;

	if (!wait->condition)
		return;
	if (outcome == WAIT_SIGNALLED) {
		if (!wait->after_signal.lock)
			hand_on_signal(TAILQ_LAST(&wait->condition->woken, user_list), user);
		regaining = &wait->after_signal;
	} else if (outcome == WAIT_UNFINISHED) {
		regaining = wait->after_signal.lock && !has_missed_signal(user) ?
				    &wait->after_signal :
				    &wait->after_deadline;
	} else {
		hand_on_signal(user, TAILQ_FIRST(&wait->condition->sleeping));
		if (outcome != WAIT_FAILED)
			regaining = outcome == WAIT_TIMED_OUT ? &wait->after_deadline :
								&wait->after_cancel;
	}
	lock_wait_close(&user->wait, false);
	if (regaining && regaining->lock && lock_wait_busy_ns(regaining))
		lock_wait_move(&user->wait, regaining);
	lock_wait_close(&wait->after_signal, false);
	lock_wait_close(&wait->after_deadline, false);
	lock_wait_close(&wait->after_cancel, false);
	remove_deadline(wait);
	move_to_list(user, NULL, NULL);
	wait->condition = NULL;
}
