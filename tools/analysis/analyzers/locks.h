/*
 * Follows who holds each lock and who waits for it. An event costs no more where many threads wait
 * or many locks are held.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_LOCKS_H
#define LTTCTF_ANALYSIS_ANALYZERS_LOCKS_H

#include <sys/queue.h>

#include "tools/analysis/tables/report.h"

/*
 * A lock's order is noted against this many of the latest holds. The earlier ones follow from
 * theirs, unless those were trylocks or read locks.
 */
#define MAX_ORDERED_HOLDS 16

TAILQ_HEAD(hold_list, hold);
TAILQ_HEAD(user_list, lock_user);

/* Also a semaphore, condition variable or barrier. Its entry stays after it is destroyed. */
struct lock {
	const struct process *process;
	const struct image *image;
	uint64_t address;
	const char *kind;
	bool is_signal; /* nobody holds it */
	int64_t first_time;
	const struct stack *init_stack;
	uint64_t generation;

	uint64_t waited_ns;
	uint64_t waits;
	uint64_t longest_ns;
	uint64_t acquisitions;
	uint64_t held_ns;

	struct hold_list holds; /* the earliest first */
	int64_t time; /* the next three are up to date until then */
	uint64_t busy_ns; /* for which it had any holder */
	TAILQ_HEAD(, lock_wait) open_waits; /* the earliest first */
	struct turn_log *turns; /* NULL unless it has been held during one of those */

	bool is_anonymous; /* it is outside all modules */
	bool has_been_held;
	struct thread *signaller; /* the latest, or NULL */
	int64_t signal_time;

	struct user_list sleeping; /* in a wait for this condition, the earliest first */
	struct user_list woken; /* by it, and yet to return */
	struct lock_user **deadlines; /* a heap of those who will want this mutex back then */
	size_t deadline_count;
	size_t deadline_capacity;

	struct map successors; /* struct order, by the lock that was taken while this was held */
	uint64_t search_id; /* this and the next two serve the search for cycles */
	struct lock *came_from;
	struct lock *next_in_queue;
	const char *name; /* for the report */
};

struct hold {
	struct lock *lock;
	struct lock_user *user;
	TAILQ_ENTRY(hold) of_lock;
	TAILQ_ENTRY(hold) of_user;
	struct hold *next_free;
	const struct stack *stack;
	int64_t since;
	unsigned int depth;
	bool is_shared;
	bool is_selected; /* though it may begin before the range */
};

/* A time in which a thread wants a lock. Only its end tells whether it counts as a wait. */
struct lock_wait {
	struct lock *lock; /* NULL unless it is open */
	TAILQ_ENTRY(lock_wait) link;
	int64_t since;
	uint64_t busy_before; /* the lock's busy_ns at that time */
	size_t first_turn;
};

/* One thread's part, from one stack, in the waits for one lock. */
struct wait_share {
	struct lock *lock;
	const struct thread *thread;
	const struct stack *stack;
	uint64_t ns;
	uint64_t waits;
	size_t turns_through_last; /* serves a pass over the lock's turns */
};

/* `second` was asked for while `first` was held. */
struct order {
	struct lock *first;
	struct lock *second;
	uint64_t second_generation;
	const struct thread *thread;
	const struct stack *first_stack;
	const struct stack *second_stack;
	size_t cycle; /* counted from 1, in the list of inversions */
};

struct blocked_thread {
	const struct thread *thread;
	const char *call;
	struct lock *lock;
	int64_t since;
	const struct stack *stack;
	const struct thread *holder;
	const struct stack *holder_stack;
};

/* A wait for a condition variable. */
struct condition_wait {
	struct lock *condition; /* NULL unless it is open */
	struct lock *mutex;
	int64_t since;
	struct user_list *list; /* one of the condition's, or NULL */
	TAILQ_ENTRY(lock_user) link;
	int64_t deadline;
	size_t deadline_place; /* in the mutex's heap, counted from 1; or 0 */
	/* The waits for the mutex. The call's result tells which of them was real. */
	struct lock_wait after_signal;
	struct lock_wait after_deadline;
	struct lock_wait after_cancel;
};

/* What a thread holds and waits for. */
struct lock_user {
	struct thread *thread;
	struct hold_list holds; /* the latest first */
	struct map shared_holds; /* by lock */
	struct lock_wait wait;
	struct condition_wait condition_wait;
	int64_t cancel_time; /* when it was asked to end, or 0 */
	/* The mutex that others kept from it after its latest wait for a condition, or NULL. */
	struct lock *regained;
	int64_t regaining_since;
};

struct locks {
	struct analysis *analysis;
	struct dictionary all;
	struct dictionary holders; /* struct wait_share; one without waits made nobody wait */
	struct dictionary waiters;
	struct dictionary blocked_threads;
	struct order *inversions;
	size_t inversion_count;
	size_t cycle_count;
	bool may_lack_cycles; /* the search was given up somewhere */
	bool has_unordered_holds; /* a thread had more than MAX_ORDERED_HOLDS */
	bool has_releases;
	bool has_signals; /* of condition variables */
	bool has_signalled_waits;
	uint64_t unknown_deadlines; /* of waits for a condition that timed out */
	uint64_t unclear_cancellations; /* of waits whose parts the trace does not tell */
	uint64_t search_id;
	struct hold *free_holds;
	/* Hears who held a lock while others wanted it. It may be NULL. */
	void (*on_turn)(void *context, struct lock *lock, struct thread *holder, int64_t begin,
			int64_t end);
	void *context;
};

extern const struct analyzer lock_analyzer;

/* Its symbol, or else its address. */
const char *lock_name(struct analysis *analysis, struct lock *lock);
const char *lock_name_at(struct analysis *analysis, struct location *location, uint64_t address);

/* For each of the blocked threads, the number of its cycle of waits or 0. The caller frees it. */
size_t *locks_find_deadlocks(const struct locks *locks);

/* From lock-order.c. Notes that the user asks for `wanted`, and any cycle that this closes. */
void lock_order_add(struct locks *locks, const struct lock_user *user, struct lock *wanted,
		    bool is_shared, const struct stack *stack);

/* From lock-holds.c. */
struct lock_user *lock_user_of(struct locks *locks, struct thread *thread);
struct hold *lock_hold_by(const struct lock *lock, const struct lock_user *user);
void lock_drop_hold(struct locks *locks, struct hold *hold);
void lock_acquire(struct locks *locks, const struct event *event, struct lock *lock,
		  bool is_shared);
void lock_release(struct locks *locks, const struct event *event, struct lock *lock);

/* From lock-waits.c. A wait opens and closes at its lock's time. */
void lock_pass_time(struct locks *locks, struct lock *lock, int64_t now);
void lock_wait_open(struct lock_wait *wait, struct lock *lock);
void lock_wait_move(struct lock_wait *to, struct lock_wait *from);
/* Does nothing unless it is open. If it counts, those who held the lock meanwhile are blamed. */
void lock_wait_close(struct lock_wait *wait, bool is_counted);
void lock_free_turns(struct lock *lock);

/* For how long somebody has held the lock since the wait was opened. */
static inline uint64_t lock_wait_busy_ns(const struct lock_wait *wait)
{
	return wait->lock->busy_ns - wait->busy_before;
}

/* From lock-conditions.c. Call the first before any change of a lock's holds or waits. */
void lock_advance(struct locks *locks, struct lock *lock, int64_t now);
/* A deadline of INT64_MAX is none, or unknown. */
void condition_wait_open(struct lock_user *user, struct lock *condition, struct lock *mutex,
			 int64_t deadline);
void condition_signal(struct locks *locks, struct lock *condition, bool is_broadcast, int64_t now);

enum wait_outcome { WAIT_SIGNALLED, WAIT_TIMED_OUT, WAIT_CANCELLED, WAIT_FAILED, WAIT_UNFINISHED };

/* Leaves in `user->wait` the wait to regain the mutex, if there was one. */
void condition_wait_close(struct lock_user *user, enum wait_outcome outcome);

#endif
