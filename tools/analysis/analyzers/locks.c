#include "tools/analysis/analyzers/locks.h"

#include <errno.h>

enum action {
	ACQUIRE = 1,
	ACQUIRE_SHARED,
	TRY,
	TRY_SHARED,
	RELEASE,
	AWAIT_SIGNAL,
	INIT,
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
		  OPERATION(ACQUIRE, MUTEX) },
		{ "pthread_mutex_trylock mtx_trylock", OPERATION(TRY, MUTEX) },
		{ "pthread_mutex_unlock mtx_unlock", OPERATION(RELEASE, MUTEX) },
		{ "pthread_mutex_init", OPERATION(INIT, MUTEX) },
		{ "pthread_mutex_destroy", OPERATION(DESTROY, MUTEX) },
		{ "pthread_rwlock_wrlock pthread_rwlock_timedwrlock pthread_rwlock_clockwrlock",
		  OPERATION(ACQUIRE, RWLOCK) },
		{ "pthread_rwlock_rdlock pthread_rwlock_timedrdlock pthread_rwlock_clockrdlock",
		  OPERATION(ACQUIRE_SHARED, RWLOCK) },
		{ "pthread_rwlock_trywrlock", OPERATION(TRY, RWLOCK) },
		{ "pthread_rwlock_tryrdlock", OPERATION(TRY_SHARED, RWLOCK) },
		{ "pthread_rwlock_unlock", OPERATION(RELEASE, RWLOCK) },
		{ "pthread_rwlock_init", OPERATION(INIT, RWLOCK) },
		{ "pthread_rwlock_destroy", OPERATION(DESTROY, RWLOCK) },
		{ "pthread_spin_lock", OPERATION(ACQUIRE, SPINLOCK) },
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
				       .successors = MAP_OF(struct order) };
	return lock;
}

/* C11's calls have no errno. A robust mutex whose owner died is taken all the same. */
static bool has_succeeded(const struct event *event)
{
	return !event_number(event, FIELD_RESULT) || event_number(event, FIELD_ERRNO) == EOWNERDEAD;
}

static void handle_acquisition(struct locks *locks, const struct event *event, struct lock *lock,
			       bool is_shared)
{
	if (event->class->role == SPAN_BEGIN) {
		lock_start_waiting(locks, event, lock, is_shared);
		return;
	}
	if (event->span && event->is_counted && event_number(event, FIELD_WAITED))
		lock_count_wait(locks, event->thread, lock, event->time);
	lock_stop_waiting(lock_user_of(locks, event->thread));
	if (has_succeeded(event))
		lock_acquire(locks, event, lock, is_shared);
}

/* The mutex is let go for as long as the wait for a condition lasts. */
static void handle_signal_wait(struct locks *locks, const struct event *event, enum kind kind)
{
	struct lock *signal = lock_of(locks, event, kind);

	if (event->class->role == SPAN_BEGIN) {
		event->span->slots[SPAN_LOCK] = signal;
		if (kind == CONDITION)
			lock_release(locks, event, lock_of(locks, event, MUTEX));
		return;
	}
	if (event->span && event->is_counted &&
	    (kind != SEMAPHORE || event_number(event, FIELD_WAITED)))
		lock_count_wait(locks, event->thread, signal, event->time);
	if (kind == CONDITION && event_number(event, FIELD_ERRNO) != EPERM)
		lock_acquire(locks, event, lock_of(locks, event, MUTEX), false);
}

static void reset_lock(struct locks *locks, struct lock *lock)
{
	lock->generation++;
	map_free(&lock->successors);
	while (lock->holders)
		lock_drop_hold(locks, lock->holders);
}

static void on_event(void *state, const struct event *event)
{
	enum action action = event->operation % ACTIONS;
	enum kind kind = event->operation / ACTIONS;
	struct locks *locks = state;

	locks->has_releases |= action == RELEASE;
	if (event->class->role == SPAN_END && !event->span)
		return;
	if (action <= TRY_SHARED)
		handle_acquisition(locks, event, lock_of(locks, event, kind),
				   action == ACQUIRE_SHARED || action == TRY_SHARED);
	else if (action == AWAIT_SIGNAL)
		handle_signal_wait(locks, event, kind);
	else if (action == RELEASE && has_succeeded(event))
		lock_release(locks, event, lock_of(locks, event, kind));
	else if (has_succeeded(event))
		reset_lock(locks, lock_of(locks, event, kind));
	if (action == INIT)
		lock_of(locks, event, kind)->init_stack = event_stack(event);
}

static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);
	struct locks *locks = state;
	struct lock_user *user = lock_user_of(locks, thread);
	struct lock *lock = classify(span->class) % ACTIONS <= ACQUIRE_SHARED ?
				    user->wanted :
				    span->slots[SPAN_LOCK];

	if (is_last && lock && !thread_has_ended(thread)) {
		const struct hold *hold = lock->holders;

		*DICTIONARY_GET(&locks->blocked_threads, struct blocked_thread, KEY(thread)) =
			(struct blocked_thread){
				thread,
				span->label->call,
				lock,
				span->begin,
				span->stack,
				hold ? hold->user->thread : NULL,
				hold ? hold->stack : NULL,
			};
		if (hold)
			lock_count_wait(locks, thread, lock, thread_end_time(thread));
	}
	lock_stop_waiting(user);
}

/* It may have let go of anything meanwhile. */
static void on_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct lock_user *user = lock_user_of(state, thread);

	(void)item;
	while (user->holds)
		lock_drop_hold(state, user->holds);
}

static void end_process(void *state, struct process *process)
{
	struct thread **thread;

	(void)state;
	MAP_FOR_EACH(thread, &process->threads) {
		struct lock_user *user = (*thread)->slots[THREAD_LOCKS];

		free(user ? user->blamed : NULL);
	}
}

static void free_locks(void *state)
{
	struct locks *locks = state;

	FOR_EACH_VALUE(struct lock, lock, &locks->all)
		map_free(&lock->successors);
	dictionary_free(&locks->all);
	dictionary_free(&locks->holders);
	dictionary_free(&locks->waiters);
	dictionary_free(&locks->blocked_threads);
}

const struct analyzer lock_analyzer = {
	.size = sizeof(struct locks),
	.classify = classify,
	.event = on_event,
	.unfinished = on_unfinished,
	.loss = on_loss,
	.process_end = end_process,
	.free = free_locks,
};
