#include "tools/analysis/reports/locks.h"

#include <errno.h>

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

/* C11's calls have no errno. A robust mutex whose owner died is taken all the same. */
static bool has_succeeded(const struct event *event)
{
	return !event_number(event, FIELD_RESULT) || event_number(event, FIELD_ERRNO) == EOWNERDEAD;
}

static void take_acquisition(struct locks *locks, const struct event *event, bool is_shared)
{
	struct lock *lock = lock_of(locks, event, FIELD_LOCK);

	if (event->class->role == SPAN_BEGIN) {
		locker_start_waiting(locks, event, lock, is_shared);
		return;
	}
	if (event->span && event->counts && event_number(event, FIELD_WAITED))
		lock_count_wait(locks, event->thread, lock, event->time);
	locker_stop_waiting(locker_of(locks, event->thread));
	if (has_succeeded(event))
		lock_acquire(locks, event, lock, is_shared);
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
			lock_release(locks, event, lock_of(locks, event, FIELD_LOCK));
		return;
	}
	if (event->span && event->counts && (!is_semaphore || event_number(event, FIELD_WAITED)))
		lock_count_wait(locks, event->thread, signal, event->time);
	if (operation == AWAIT_CONDITION && event_number(event, FIELD_ERRNO) != EPERM)
		lock_acquire(locks, event, lock_of(locks, event, FIELD_LOCK), false);
}

static void renew(struct locks *locks, struct lock *lock)
{
	lock->generation++;
	map_free(&lock->later);
	while (lock->holders)
		lock_drop_hold(locks, lock->holders);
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
		lock_release(locks, event, lock_of(locks, event, FIELD_LOCK));
	else if (has_succeeded(event))
		renew(locks, lock_of(locks, event, FIELD_LOCK));
	if (operation == MAKE)
		lock_of(locks, event, FIELD_LOCK)->made_at = event_stack(event);
}

static void take_unfinished(void *state, struct thread *thread, int operation, bool is_last)
{
	const struct span_state *span = innermost_span(thread);
	struct locks *locks = state;
	struct locker *locker = locker_of(locks, thread);
	struct lock *lock = operation <= TAKE_SHARED ? locker->wanted : span->notes[SPAN_LOCK];

	if (is_last && lock && !thread_has_ended(thread)) {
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
			lock_count_wait(locks, thread, lock, thread_end_time(thread));
	}
	locker_stop_waiting(locker);
}

/* It may have let go of anything meanwhile. */
static void take_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct locker *locker = locker_of(state, thread);

	(void)item;
	while (locker->holds)
		lock_drop_hold(state, locker->holds);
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
