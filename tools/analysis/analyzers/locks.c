#include "tools/analysis/analyzers/locks.h"

#include <errno.h>

enum action {
	TAKE = 1,
	TAKE_SHARED,
	TRY,
	TRY_SHARED,
	RELEASE,
	AWAIT_SIGNAL,
	MAKE,
	DESTROY,
	ACTIONS
};

enum kind { MUTEX, RWLOCK, SPINLOCK, SEMAPHORE, CONDITION, BARRIER };

static const struct {
	const char *name;
	enum field field;
	bool is_signal;
} kinds[] = {
	[MUTEX] = { "mutex", FIELD_LOCK, false },
	[RWLOCK] = { "rwlock", FIELD_LOCK, false },
	[SPINLOCK] = { "spinlock", FIELD_LOCK, false },
	[SEMAPHORE] = { "semaphore", FIELD_LOCK, true },
	[CONDITION] = { "condition", FIELD_CONDITION, true },
	[BARRIER] = { "barrier", FIELD_CONDITION, true },
};

#define OPERATION(action, kind) ((action) + ACTIONS * (kind))

static int classify(const struct event_class *class)
{
	static const struct operation_row rows[] = {
		{ "pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock mtx_lock mtx_timedlock",
		  OPERATION(TAKE, MUTEX) },
		{ "pthread_mutex_trylock mtx_trylock", OPERATION(TRY, MUTEX) },
		{ "pthread_mutex_unlock mtx_unlock", OPERATION(RELEASE, MUTEX) },
		{ "pthread_mutex_init", OPERATION(MAKE, MUTEX) },
		{ "pthread_mutex_destroy", OPERATION(DESTROY, MUTEX) },
		{ "pthread_rwlock_wrlock pthread_rwlock_timedwrlock pthread_rwlock_clockwrlock",
		  OPERATION(TAKE, RWLOCK) },
		{ "pthread_rwlock_rdlock pthread_rwlock_timedrdlock pthread_rwlock_clockrdlock",
		  OPERATION(TAKE_SHARED, RWLOCK) },
		{ "pthread_rwlock_trywrlock", OPERATION(TRY, RWLOCK) },
		{ "pthread_rwlock_tryrdlock", OPERATION(TRY_SHARED, RWLOCK) },
		{ "pthread_rwlock_unlock", OPERATION(RELEASE, RWLOCK) },
		{ "pthread_rwlock_init", OPERATION(MAKE, RWLOCK) },
		{ "pthread_rwlock_destroy", OPERATION(DESTROY, RWLOCK) },
		{ "pthread_spin_lock", OPERATION(TAKE, SPINLOCK) },
		{ "pthread_spin_trylock", OPERATION(TRY, SPINLOCK) },
		{ "pthread_spin_unlock", OPERATION(RELEASE, SPINLOCK) },
		{ "sem_wait sem_timedwait sem_clockwait", OPERATION(AWAIT_SIGNAL, SEMAPHORE) },
		{ "pthread_barrier_wait", OPERATION(AWAIT_SIGNAL, BARRIER) },
		{ "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait cnd_wait cnd_timedwait",
		  OPERATION(AWAIT_SIGNAL, CONDITION) },
		{ 0 },
	};

	return event_class_operation(class, rows);
}

/* On the heap or a stack, one address may serve several kinds in turn. */
static struct lock *lock_of(struct locks *locks, const struct event *event, enum kind kind)
{
	uint64_t address = event_number(event, kinds[kind].field);
	struct lock *lock =
		DICTIONARY_GET(&locks->all, struct lock, KEY(event->process), address, kind);

	if (!lock->process)
		*lock = (struct lock){ .process = event->process,
				       .image = event->image,
				       .address = address,
				       .kind = kinds[kind].name,
				       .is_signal = kinds[kind].is_signal,
				       .first_time = event->time,
				       .later = MAP_OF(struct order) };
	return lock;
}

/* C11's calls have no errno. A robust mutex whose owner died is taken all the same. */
static bool has_succeeded(const struct event *event)
{
	return !event_number(event, FIELD_RESULT) || event_number(event, FIELD_ERRNO) == EOWNERDEAD;
}

static void take_acquisition(struct locks *locks, const struct event *event, struct lock *lock,
			     bool is_shared)
{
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
static void take_signal_wait(struct locks *locks, const struct event *event, enum kind kind)
{
	struct lock *signal = lock_of(locks, event, kind);

	if (event->class->role == SPAN_BEGIN) {
		event->span->notes[SPAN_LOCK] = signal;
		if (kind == CONDITION)
			lock_release(locks, event, lock_of(locks, event, MUTEX));
		return;
	}
	if (event->span && event->counts &&
	    (kind != SEMAPHORE || event_number(event, FIELD_WAITED)))
		lock_count_wait(locks, event->thread, signal, event->time);
	if (kind == CONDITION && event_number(event, FIELD_ERRNO) != EPERM)
		lock_acquire(locks, event, lock_of(locks, event, MUTEX), false);
}

static void renew(struct locks *locks, struct lock *lock)
{
	lock->generation++;
	map_free(&lock->later);
	while (lock->holders)
		lock_drop_hold(locks, lock->holders);
}

static void take_event(void *state, const struct event *event)
{
	enum action action = event->operation % ACTIONS;
	enum kind kind = event->operation / ACTIONS;
	struct locks *locks = state;

	locks->has_releases |= action == RELEASE;
	if (event->class->role == SPAN_END && !event->span)
		return;
	if (action <= TRY_SHARED)
		take_acquisition(locks, event, lock_of(locks, event, kind),
				 action == TAKE_SHARED || action == TRY_SHARED);
	else if (action == AWAIT_SIGNAL)
		take_signal_wait(locks, event, kind);
	else if (action == RELEASE && has_succeeded(event))
		lock_release(locks, event, lock_of(locks, event, kind));
	else if (has_succeeded(event))
		renew(locks, lock_of(locks, event, kind));
	if (action == MAKE)
		lock_of(locks, event, kind)->made_at = event_stack(event);
}

static void take_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);
	struct locks *locks = state;
	struct locker *locker = locker_of(locks, thread);
	struct lock *lock = classify(span->class) % ACTIONS <= TAKE_SHARED ? locker->wanted :
									     span->notes[SPAN_LOCK];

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

	FOR_EACH_VALUE(struct lock, lock, &locks->all)
		map_free(&lock->later);
	dictionary_free(&locks->all);
	dictionary_free(&locks->holders);
	dictionary_free(&locks->waiters);
	dictionary_free(&locks->blockages);
}

const struct analyzer lock_analyzer = {
	.size = sizeof(struct locks),
	.classify = classify,
	.event = take_event,
	.unfinished = take_unfinished,
	.loss = take_loss,
	.process_end = end_process,
	.free = free_locks,
};
