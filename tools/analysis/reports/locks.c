#include "tools/analysis/reports/locks.h"

#include <errno.h>

/* The order is noted against this many of the latest holds; the earlier ones follow from theirs. */
#define MOST_ORDERED 16
#define MOST_SUSPECTS 64

enum {
	TAKE = 1,
	TAKE_SHARED,
	TRY,
	TRY_SHARED,
	RELEASE,
	AWAIT_SIGNAL,
	AWAIT_CONDITION,
	MAKE,
	DESTROY
};

static int classify(const struct event_class *class)
{
	static const struct operation_row rows[] = {
		{ "pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock mtx_lock mtx_timedlock pthread_spin_lock",
		  TAKE },
		{ "pthread_rwlock_wrlock pthread_rwlock_timedwrlock pthread_rwlock_clockwrlock",
		  TAKE },
		{ "pthread_rwlock_rdlock pthread_rwlock_timedrdlock pthread_rwlock_clockrdlock",
		  TAKE_SHARED },
		{ "pthread_mutex_trylock mtx_trylock pthread_spin_trylock pthread_rwlock_trywrlock",
		  TRY },
		{ "pthread_rwlock_tryrdlock", TRY_SHARED },
		{ "pthread_mutex_unlock mtx_unlock pthread_spin_unlock pthread_rwlock_unlock",
		  RELEASE },
		{ "sem_wait sem_timedwait sem_clockwait pthread_barrier_wait", AWAIT_SIGNAL },
		{ "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait cnd_wait cnd_timedwait",
		  AWAIT_CONDITION },
		{ "pthread_mutex_init pthread_rwlock_init", MAKE },
		{ "pthread_mutex_destroy pthread_rwlock_destroy", DESTROY },
		{ 0 },
	};

	return event_class_operation(class, rows);
}

static const char *kind_of(const char *call, enum field field)
{
	if (field == FIELD_CONDITION)
		return strstr(call, "barrier") ? "barrier" : "condition";
	if (strstr(call, "sem_"))
		return "semaphore";
	if (strstr(call, "rwlock"))
		return "rwlock";
	return strstr(call, "spin") ? "spinlock" : "mutex";
}

static struct lock *lock_of(struct locks *locks, const struct event *event, enum field field)
{
	uint64_t address = event_number(event, field);
	struct lock *lock =
		DICTIONARY_GET(&locks->all, struct lock, KEY(event->process), address, field);

	if (!lock->process)
		*lock = (struct lock){ event->process,
				       event->image,
				       address,
				       kind_of(event->label->call, field),
				       .first_time = event->time,
				       .later = MAP_OF(struct order) };
	return lock;
}

static struct locker *locker_of(struct locks *locks, struct thread *thread)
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

static void drop_hold(struct locks *locks, struct hold *hold)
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

static void acquire(struct locks *locks, const struct event *event, struct lock *lock,
		    bool is_shared)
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
		drop_hold(locks, lock->holders);
	hold = locks->spare_holds ? locks->spare_holds :
				    arena_alloc(&locks->analysis->arena, sizeof(*hold));
	locks->spare_holds = hold->next_of_lock;
	*hold = (struct hold){
		lock,	     locker, lock->holders, locker->holds, event_stack(event),
		event->time, 1,	     is_shared
	};
	lock->holders = locker->holds = hold;
}

static void release(struct locks *locks, const struct event *event, struct lock *lock)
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
	drop_hold(locks, hold);
}

static void stop_waiting(struct locker *locker)
{
	struct locker **link = locker->wanted ? &locker->wanted->waiters : NULL;

	if (!link)
		return;
	while (*link != locker)
		link = &(*link)->next_waiter;
	*link = locker->next_waiter;
	locker->wanted = NULL;
}

static void start_waiting(struct locks *locks, const struct event *event, struct lock *lock,
			  bool is_shared)
{
	struct locker *locker = locker_of(locks, event->thread);
	const struct hold *hold = hold_by(lock, locker) ? NULL : locker->holds;

	for (int i = 0; hold && i < MOST_ORDERED; i++, hold = hold->next_of_locker) {
		if (!is_shared || !hold->is_shared)
			lock_order_add(locks, hold, lock, event_stack(event));
	}
	stop_waiting(locker);
	locker->wanted = lock;
	locker->next_waiter = lock->waiters;
	locker->blamed_until = event->time;
	locker->suspect_count = 0;
	lock->waiters = locker;
}

static void count_wait(struct locks *locks, struct thread *thread, struct lock *lock, int64_t now)
{
	const struct span_state *span = &thread->spans[thread->depth - 1];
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

/* C11's calls have no errno. A robust mutex whose owner died is taken all the same. */
static bool has_succeeded(const struct event *event)
{
	return !event_number(event, FIELD_RESULT) || event_number(event, FIELD_ERRNO) == EOWNERDEAD;
}

static void take_acquisition(struct locks *locks, const struct event *event, bool is_shared)
{
	struct lock *lock = lock_of(locks, event, FIELD_LOCK);

	if (event->class->role == SPAN_BEGIN) {
		start_waiting(locks, event, lock, is_shared);
		return;
	}
	if (event->span && event->counts && event_number(event, FIELD_WAITED))
		count_wait(locks, event->thread, lock, event->time);
	stop_waiting(locker_of(locks, event->thread));
	if (has_succeeded(event))
		acquire(locks, event, lock, is_shared);
}

/* The mutex is let go for as long as the wait for a condition lasts. */
static void take_signal_wait(struct locks *locks, const struct event *event, int operation)
{
	bool is_semaphore = !event_value(event, FIELD_CONDITION);
	struct lock *signal = lock_of(locks, event, is_semaphore ? FIELD_LOCK : FIELD_CONDITION);

	signal->is_signal = true;
	if (event->class->role == SPAN_BEGIN) {
		if (event->span)
			event->span->notes[SPAN_LOCK] = signal;
		if (operation == AWAIT_CONDITION)
			release(locks, event, lock_of(locks, event, FIELD_LOCK));
		return;
	}
	if (event->span && event->counts && (!is_semaphore || event_number(event, FIELD_WAITED)))
		count_wait(locks, event->thread, signal, event->time);
	if (operation == AWAIT_CONDITION && event_number(event, FIELD_ERRNO) != EPERM)
		acquire(locks, event, lock_of(locks, event, FIELD_LOCK), false);
}

static void renew(struct locks *locks, struct lock *lock)
{
	lock->generation++;
	map_free(&lock->later);
	while (lock->holders)
		drop_hold(locks, lock->holders);
}

static void take_event(void *state, const struct event *event, int operation)
{
	struct locks *locks = state;

	if (event->class->role == SPAN_END && !event->span)
		return;
	if (operation <= TRY_SHARED)
		take_acquisition(locks, event, operation == TAKE_SHARED || operation == TRY_SHARED);
	else if (operation == AWAIT_SIGNAL || operation == AWAIT_CONDITION)
		take_signal_wait(locks, event, operation);
	else if (operation == RELEASE && has_succeeded(event))
		release(locks, event, lock_of(locks, event, FIELD_LOCK));
	else if (has_succeeded(event))
		renew(locks, lock_of(locks, event, FIELD_LOCK));
	if (operation == MAKE)
		lock_of(locks, event, FIELD_LOCK)->made_at = event_stack(event);
}

static void take_unfinished(void *state, struct thread *thread, int operation, bool is_last)
{
	const struct span_state *span = &thread->spans[thread->depth - 1];
	struct locks *locks = state;
	struct locker *locker = locker_of(locks, thread);
	struct lock *lock = operation <= TAKE_SHARED ? locker->wanted : span->notes[SPAN_LOCK];

	if (is_last && lock) {
		const struct hold *hold = lock->holders;

		*DICTIONARY_GET(&locks->blockages, struct blockage, KEY(thread)) =
			(struct blockage){
				thread,
				span->label->call,
				lock,
				span->begin,
				span->stack,
				hold ? hold->locker->thread : NULL,
				hold ? hold->stack : NULL,
			};
		if (hold)
			count_wait(locks, thread, lock, thread->process->last_time);
	}
	stop_waiting(locker);
}

/* It may have let go of anything meanwhile. */
static void take_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct locker *locker = locker_of(state, thread);

	(void)item;
	while (locker->holds)
		drop_hold(state, locker->holds);
}

static void end_process(void *state, struct process *process)
{
	struct thread **thread;

	(void)state;
	MAP_FOR_EACH(thread, &process->threads) {
		struct locker *locker = (*thread)->notes[THREAD_LOCKS];

		free(locker ? locker->suspects : NULL);
	}
}

static void free_locks(void *state)
{
	struct locks *locks = state;

	for (size_t i = 0; i < locks->all.count; i++)
		map_free(&((struct lock *)locks->all.values[i])->later);
	dictionary_free(&locks->all);
	dictionary_free(&locks->holders);
	dictionary_free(&locks->waiters);
	dictionary_free(&locks->blockages);
}

const struct analyzer lock_analyzer = {
	sizeof(struct locks),	    classify,		take_event, take_unfinished, take_loss,
	.process_end = end_process, .free = free_locks,
};
