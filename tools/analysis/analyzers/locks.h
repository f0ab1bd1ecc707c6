/* Follows who holds each lock and who waits for it. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_LOCKS_H
#define LTTCTF_ANALYSIS_ANALYZERS_LOCKS_H

#include "tools/analysis/tables/report.h"

/* Also a semaphore, a condition variable or a barrier. It outlives its destruction, as its address.
 */
struct lock {
	const struct process *process;
	const struct image *image;
	uint64_t address;
	const char *kind;
	bool is_signal; /* nobody holds it */
	int64_t first_time;
	const struct stack *made_at;
	uint64_t generation;

	uint64_t waited_ns;
	uint64_t waits;
	uint64_t longest_ns;
	uint64_t acquisitions;
	uint64_t held_ns;

	struct hold *holders;
	struct locker *waiters;
	struct map later; /* struct order, by the lock that was taken while this was held */
	uint64_t visit; /* this and the next two serve the search for cycles */
	struct lock *came_from;
	struct lock *next_in_queue;
	const char *name; /* for the report */
};

struct hold {
	struct lock *lock;
	struct locker *locker;
	struct hold *next_of_lock;
	struct hold *next_of_locker;
	const struct stack *stack;
	int64_t since;
	unsigned int depth;
	bool is_shared;
};

/* One thread's part, from one stack, in the waits for one lock. */
struct share {
	struct lock *lock;
	const struct thread *thread;
	const struct stack *stack;
	uint64_t ns;
	uint64_t waits;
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

struct blockage {
	const struct thread *thread;
	const char *call;
	struct lock *lock;
	int64_t since;
	const struct stack *stack;
	const struct thread *holder;
	const struct stack *holder_stack;
};

/* What a thread holds and waits for. */
struct locker {
	const struct thread *thread;
	struct hold *holds; /* the latest first */
	struct lock *wanted;
	struct locker *next_waiter;
	int64_t blamed_until;
	/* The holders so far. They are blamed only if the end says that there was a wait. */
	struct share *suspects;
	size_t suspect_count;
	size_t suspect_capacity;
};

struct locks {
	struct analysis *analysis;
	struct dictionary all;
	struct dictionary holders; /* struct share */
	struct dictionary waiters;
	struct dictionary blockages;
	struct order *inversions;
	size_t inversion_count;
	size_t cycle_count;
	bool has_releases;
	uint64_t visit;
	struct hold *spare_holds;
};

extern const struct analyzer lock_analyzer;

/* Notes that `wanted` is asked for under this hold, and any cycle that this closes. */
void lock_order_add(struct locks *locks, const struct hold *hold, struct lock *wanted,
		    const struct stack *stack);

/* From lock-holds.c. */
struct locker *locker_of(struct locks *locks, struct thread *thread);
void lock_drop_hold(struct locks *locks, struct hold *hold);
void lock_acquire(struct locks *locks, const struct event *event, struct lock *lock,
		  bool is_shared);
void lock_release(struct locks *locks, const struct event *event, struct lock *lock);
void locker_stop_waiting(struct locker *locker);
void locker_start_waiting(struct locks *locks, const struct event *event, struct lock *lock,
			  bool is_shared);
void lock_count_wait(struct locks *locks, struct thread *thread, struct lock *lock, int64_t now);

#endif
