#include "tools/analysis/analyzers/locks.h"

#include <errno.h>
#include <threads.h>

#include "tools/ctf/read/images.h"

enum action {
	ACQUIRE = 1,
	ACQUIRE_SHARED,
	TRY,
	TRY_SHARED,
	RELEASE,
	AWAIT_SIGNAL,
	SIGNAL,
	BROADCAST,
	INIT,
	DESTROY,
	CANCEL,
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
		{ "pthread_cond_signal cnd_signal", OPERATION(SIGNAL, CONDITION) },
		{ "pthread_cond_broadcast cnd_broadcast", OPERATION(BROADCAST, CONDITION) },
		{ "pthread_cancel", CANCEL },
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

	if (!lock->process) {
		*lock = (struct lock){ .process = event->process,
				       .image = event->image,
				       .address = address,
				       .kind = kinds[kind].name,
				       .is_signal = kinds[kind].is_signal,
				       .first_time = event->time,
				       .time = event->time,
				       .successors = MAP_OF(struct order) };
		lock->is_anonymous = !image_location(lock->image, address, event->time)->module;
		TAILQ_INIT(&lock->holds);
		TAILQ_INIT(&lock->open_waits);
		TAILQ_INIT(&lock->sleeping);
		TAILQ_INIT(&lock->woken);
	}
	lock_advance(locks, lock, event->time);
	return lock;
}

/* C11's calls have no errno. A robust mutex whose owner died is taken all the same. */
static bool has_succeeded(const struct event *event)
{
	return !event_number(event, FIELD_RESULT) || event_number(event, FIELD_ERRNO) == EOWNERDEAD;
}

static void count_wait(struct locks *locks, struct lock *lock, const struct thread *thread,
		       const struct span_state *span, uint64_t ns)
{
	struct wait_share *share;

	lock->waited_ns += ns;
	lock->waits++;
	lock->longest_ns = ns > lock->longest_ns ? ns : lock->longest_ns;
	if (lock->is_signal)
		return;
	share = DICTIONARY_GET(&locks->waiters, struct wait_share, KEY(lock), KEY(thread),
			       KEY(span->stack));
	*share = (struct wait_share){ lock, thread, span->stack, share->ns + ns,
				      .waits = share->waits + 1 };
}

/* LTTng does not say, but another thread was then seen to hold the lock. */
static bool has_waited(const struct event *event, const struct lock_user *user,
		       const struct lock *lock)
{
	if (!event->class->lttng)
		return event_number(event, FIELD_WAITED);
	return user->wait.lock && lock_wait_busy_ns(&user->wait) && !lock_hold_by(lock, user);
}

static void handle_acquisition(struct locks *locks, const struct event *event, struct lock *lock,
			       bool is_shared)
{
	struct lock_user *user = lock_user_of(locks, event->thread);

	if (event->span && event->class->role == SPAN_BEGIN) {
		event->span->slots[SPAN_LOCK] = lock;
		lock_order_add(locks, user, lock, is_shared, event_stack(event));
		lock_wait_open(&user->wait, lock);
		return;
	}
	if (event->span) {
		bool is_wait = event->is_counted && has_waited(event, user, lock);

		if (is_wait)
			count_wait(locks, lock, event->thread, event->span,
				   span_elapsed(event->span, event->time));
		lock_wait_close(&user->wait, is_wait);
	}
	if (!has_succeeded(event))
		return;
	/* LTTng stamps an unlock after the call, so the next holder's event may come first. */
	if (event->class->lttng && !lock_hold_by(lock, user))
		lock_release(locks, event, lock);
	lock_acquire(locks, event, lock, is_shared);
}

static void handle_release(struct locks *locks, const struct event *event, struct lock *lock)
{
	if (!event->class->lttng || lock_hold_by(lock, lock_user_of(locks, event->thread)))
		lock_release(locks, event, lock);
}

static struct lock *note_signal(struct locks *locks, const struct event *event, enum kind kind)
{
	struct lock *signal = lock_of(locks, event, kind);

	signal->signaller = event->thread;
	signal->signal_time = event->time;
	return signal;
}

/* The last thread to reach a barrier releases the others. */
static void handle_signal_wait(struct locks *locks, const struct event *event, enum kind kind)
{
	struct lock *signal = lock_of(locks, event, kind);

	if (event->class->role == SPAN_BEGIN)
		event->span->slots[SPAN_LOCK] =
			kind == BARRIER ? note_signal(locks, event, kind) : signal;
	else if (event->is_counted && (kind != SEMAPHORE || event_number(event, FIELD_WAITED)))
		count_wait(locks, signal, event->thread, event->span,
			   span_elapsed(event->span, event->time));
}

/* -1 if the span's beginning has no such time. */
static int64_t time_field(const struct span_state *span, const char *name)
{
	const struct ctf_value *value =
		span->fields.type ? ctf_value_member(&span->fields, name) : NULL;

	return value && value->type->kind == CTF_INTEGER ? (int64_t)value->bits : -1;
}

/* Older traces have only the deadline itself, which tells the time only if it is a time of day. */
static int64_t deadline_of(const struct span_state *span)
{
	int64_t timeout = time_field(span, "timeout_ns");
	int64_t deadline;

	if (timeout >= 0)
		return __builtin_add_overflow(span->begin, timeout, &deadline) ? INT64_MAX :
										 deadline;
	deadline = time_field(span, "abstime_ns");
	return deadline > span->begin / 2 ? deadline : INT64_MAX;
}

static enum wait_outcome outcome_of(const struct event *event)
{
	if (has_succeeded(event))
		return WAIT_SIGNALLED;
	if (event_value(event, FIELD_ERRNO) ? event_number(event, FIELD_ERRNO) == ETIMEDOUT :
					      event_number(event, FIELD_RESULT) == thrd_timedout)
		return WAIT_TIMED_OUT;
	return WAIT_FAILED;
}

/* The time in which others kept the mutex from the woken thread is no wait for the condition. */
static void count_condition_wait(struct locks *locks, const struct lock_user *user,
				 const struct span_state *span, int64_t now)
{
	uint64_t regaining_ns = user->wait.lock ? lock_wait_busy_ns(&user->wait) : 0;
	uint64_t ns = span_elapsed(span, now);

	if (regaining_ns)
		count_wait(locks, user->wait.lock, user->thread, span, regaining_ns);
	count_wait(locks, span->slots[SPAN_LOCK], user->thread, span,
		   ns > regaining_ns ? ns - regaining_ns : 0);
}

/* The mutex is let go for as long as the call lasts. */
static void handle_condition_wait(struct locks *locks, const struct event *event)
{
	struct lock_user *user = lock_user_of(locks, event->thread);
	struct lock *mutex = lock_of(locks, event, MUTEX);
	struct span_state *span = event->span;
	enum wait_outcome outcome;

	if (event->class->role == SPAN_BEGIN) {
		span->slots[SPAN_LOCK] = lock_of(locks, event, CONDITION);
		lock_release(locks, event, mutex);
		lock_order_add(locks, user, mutex, false, span->stack);
		condition_wait_open(user, span->slots[SPAN_LOCK], mutex, deadline_of(span));
		return;
	}
	outcome = outcome_of(event);
	condition_wait_close(user, outcome);
	user->regained = user->wait.lock;
	user->regaining_since = user->wait.since;
	if (event->is_counted) {
		locks->has_signalled_waits |= outcome == WAIT_SIGNALLED;
		locks->unknown_deadlines +=
			outcome == WAIT_TIMED_OUT && deadline_of(span) == INT64_MAX;
		count_condition_wait(locks, user, span, event->time);
	}
	lock_wait_close(&user->wait, event->is_counted);
	if (event_number(event, FIELD_ERRNO) != EPERM)
		lock_acquire(locks, event, mutex, false);
}

/* The thread may have disabled cancellation, so only what it does next ends its wait. */
static void handle_cancel(struct locks *locks, const struct event *event)
{
	struct thread **thread =
		map_find(&event->process->thread_handles, event_number(event, FIELD_THREAD));
	struct lock_user *user = thread ? lock_user_of(locks, *thread) : NULL;

	if (!user || user->cancel_time)
		return;
	user->cancel_time = event->time;
	if (user->condition_wait.condition) {
		lock_advance(locks, user->condition_wait.mutex, event->time);
		lock_wait_open(&user->condition_wait.after_cancel, user->condition_wait.mutex);
	}
}

/* A cancelled wait has no end. The thread has its mutex again when its cleanup uses a lock. */
static void end_cancelled_wait(struct locks *locks, const struct event *event, bool is_unlock)
{
	struct lock_user *user = lock_user_of(locks, event->thread);
	struct lock *condition = user->condition_wait.condition;
	struct lock *mutex = user->condition_wait.mutex;
	struct span_state *span = event->thread->open.spans;
	size_t depth = event->thread->open.depth;
	struct event regaining = *event;

	if (!condition ||
	    (!user->cancel_time && !(is_unlock && lock_of(locks, event, MUTEX) == mutex)))
		return;
	while (depth && span[depth - 1].slots[SPAN_LOCK] != condition)
		depth--;
	if (!depth || &span[depth - 1] == event->span)
		return;
	regaining.span = span += depth - 1;
	regaining.is_counted = span->is_counted && event->time >= locks->analysis->begin;
	lock_advance(locks, mutex, event->time);
	condition_wait_close(user, WAIT_CANCELLED);
	if (regaining.is_counted) {
		locks->unclear_cancellations += !user->cancel_time;
		count_condition_wait(locks, user, span, event->time);
	}
	lock_wait_close(&user->wait, regaining.is_counted);
	lock_acquire(locks, &regaining, mutex, false);
	span->slots[SPAN_LOCK] = NULL;
}

static void reset_lock(struct locks *locks, struct lock *lock)
{
	lock->generation++;
	map_free(&lock->successors);
	while (!TAILQ_EMPTY(&lock->holds))
		lock_drop_hold(locks, TAILQ_FIRST(&lock->holds));
}

static void on_event(void *state, const struct event *event)
{
	enum action action = event->operation % ACTIONS;
	enum kind kind = event->operation / ACTIONS;
	struct locks *locks = state;

	locks->has_releases |= action == RELEASE;
	locks->has_signals |= action == SIGNAL || action == BROADCAST;
	if (!event->span && (event->class->role != SPAN_NONE || action == AWAIT_SIGNAL))
		return;
	end_cancelled_wait(locks, event, event->operation == OPERATION(RELEASE, MUTEX));
	if (action == CANCEL)
		handle_cancel(locks, event);
	else if (action <= TRY_SHARED)
		handle_acquisition(locks, event, lock_of(locks, event, kind),
				   action == ACQUIRE_SHARED || action == TRY_SHARED);
	else if (action == AWAIT_SIGNAL && kind == CONDITION)
		handle_condition_wait(locks, event);
	else if (action == AWAIT_SIGNAL)
		handle_signal_wait(locks, event, kind);
	else if (action == SIGNAL || action == BROADCAST)
		condition_signal(locks, note_signal(locks, event, kind), action == BROADCAST,
				 event->time);
	else if (action == RELEASE && has_succeeded(event))
		handle_release(locks, event, lock_of(locks, event, kind));
	else if (has_succeeded(event))
		reset_lock(locks, lock_of(locks, event, kind));
	if (action == INIT)
		lock_of(locks, event, kind)->init_stack = event_stack(event);
}

static void add_blocked(struct locks *locks, const struct lock_user *user,
			const struct span_state *span, struct lock *lock, int64_t since)
{
	const struct hold *hold = TAILQ_FIRST(&lock->holds);

	*DICTIONARY_GET(&locks->blocked_threads, struct blocked_thread, KEY(user->thread)) =
		(struct blocked_thread){
			user->thread,
			span->label->call,
			lock,
			since,
			span->stack,
			hold ? hold->user->thread : NULL,
			hold ? hold->stack : NULL,
		};
}

static void end_open_wait(struct locks *locks, struct lock_user *user,
			  const struct span_state *span)
{
	struct lock *mutex = user->condition_wait.mutex;
	struct lock *lock = span->slots[SPAN_LOCK];
	int64_t end = thread_end_time(user->thread);
	bool is_counted = span->is_counted && end >= locks->analysis->begin;

	if (user->condition_wait.condition == lock) {
		lock_advance(locks, mutex, end);
		condition_wait_close(user, WAIT_UNFINISHED);
		if (user->wait.lock && !TAILQ_EMPTY(&mutex->holds))
			add_blocked(locks, user, span, mutex, user->wait.since);
		else
			add_blocked(locks, user, span, lock, span->begin);
		if (is_counted)
			count_condition_wait(locks, user, span, end);
	} else {
		lock_advance(locks, lock, end);
		add_blocked(locks, user, span, lock, span->begin);
		if (is_counted)
			count_wait(locks, lock, user->thread, span, span_elapsed(span, end));
	}
	lock_wait_close(&user->wait, is_counted);
}

/* Nothing shows when the thread left the call, or regained a condition's mutex. */
static void count_abandoned_wait(struct locks *locks, const struct lock_user *user,
				 const struct span_state *span)
{
	struct lock *lock = span->slots[SPAN_LOCK];

	if (!span->is_counted || thread_end_time(user->thread) < locks->analysis->begin)
		return;
	locks->unclear_cancellations +=
		!user->cancel_time || user->condition_wait.condition == lock;
	if (user->cancel_time && user->cancel_time >= locks->analysis->begin)
		count_wait(locks, lock, user->thread, span, span_elapsed(span, user->cancel_time));
}

static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);
	struct lock_user *user = lock_user_of(state, thread);

	if (is_last && span->slots[SPAN_LOCK] && !thread_has_ended(thread))
		end_open_wait(state, user, span);
	else if (span->slots[SPAN_LOCK] && (is_last || user->cancel_time))
		count_abandoned_wait(state, user, span);
	if (user->condition_wait.condition == span->slots[SPAN_LOCK])
		condition_wait_close(user, WAIT_FAILED);
	lock_wait_close(&user->wait, false);
}

/* It may have let go of anything meanwhile. */
static void on_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct lock_user *user = lock_user_of(state, thread);

	while (!ctf_trace_is_from_outside(item->trace) && !TAILQ_EMPTY(&user->holds))
		lock_drop_hold(state, TAILQ_FIRST(&user->holds));
}

/* A lock stays held after its holder has exited. */
static void end_open_holds(struct locks *locks, struct lock_user *user)
{
	int64_t end = user->thread->process->end_time;
	struct hold *hold;

	while ((hold = TAILQ_FIRST(&user->holds))) {
		if (hold->is_selected && end > hold->since && end >= locks->analysis->begin)
			hold->lock->held_ns += end - hold->since;
		lock_drop_hold(locks, hold);
	}
	map_free(&user->shared_holds);
}

static void end_process(void *state, struct process *process)
{
	struct thread **thread;

	MAP_FOR_EACH(thread, &process->threads) {
		if ((*thread)->slots[THREAD_LOCKS])
			end_open_holds(state, (*thread)->slots[THREAD_LOCKS]);
	}
}

static const struct blocked_thread *blocked_holder(const struct locks *locks,
						   const struct blocked_thread *waiter)
{
	return DICTIONARY_FIND(&locks->blocked_threads, KEY(waiter->holder));
}

size_t *locks_find_deadlocks(const struct locks *locks)
{
	size_t count = locks->blocked_threads.count;
	size_t *reached_in = xcalloc(count + 1, sizeof(*reached_in));
	size_t *cycles = xcalloc(count + 1, sizeof(*cycles));
	size_t found = 0;

	for (size_t walk = 1; walk <= count; walk++) {
		const struct blocked_thread *at = locks->blocked_threads.values[walk - 1];

		for (; at && !reached_in[dictionary_index(at)]; at = blocked_holder(locks, at))
			reached_in[dictionary_index(at)] = walk;
		/* A walk that meets itself has found a cycle. */
		if (!at || reached_in[dictionary_index(at)] != walk)
			continue;
		for (found++; !cycles[dictionary_index(at)]; at = blocked_holder(locks, at))
			cycles[dictionary_index(at)] = found;
	}
	free(reached_in);
	return cycles;
}

const char *lock_name_at(struct analysis *analysis, struct location *location, uint64_t address)
{
	uint64_t offset = 0;
	const char *symbol = location_symbol(location, &offset);
	char *text = !symbol ? xformat("0x%jx", (uintmax_t)address) :
		     offset  ? xformat("%s+%ju", symbol, (uintmax_t)offset) :
			       xstrdup(symbol);
	const char *name = analysis_intern(analysis, text);

	free(text);
	return name;
}

const char *lock_name(struct analysis *analysis, struct lock *lock)
{
	if (!lock->name)
		lock->name = lock_name_at(
			analysis, image_location(lock->image, lock->address, lock->first_time),
			lock->address);
	return lock->name;
}

static void free_locks(void *state)
{
	struct locks *locks = state;

	FOR_EACH_VALUE(struct lock, lock, &locks->all) {
		map_free(&lock->successors);
		lock_free_turns(lock);
		free(lock->deadlines);
	}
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
