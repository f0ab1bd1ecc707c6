/* Follows who holds each lock and who waits for it. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_LOCKS_H
#define LTTCTF_ANALYSIS_ANALYZERS_LOCKS_H

#include "tools/analysis/tables/report.h"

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

	struct hold *holders;
	struct lock_user *waiters;
	struct map successors; /* struct order, by the lock that was taken while this was held */
	uint64_t search_id; /* this and the next two serve the search for cycles */
	struct lock *came_from;
	struct lock *next_in_queue;
	const char *name; /* for the report */
};

struct hold {
	struct lock *lock;
	struct lock_user *user;
	struct hold *next_of_lock;
	struct hold *next_of_thread;
	const struct stack *stack;
	int64_t since;
	unsigned int depth;
	bool is_shared;
};

/* One thread's part, from one stack, in the waits for one lock. */
struct wait_share {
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

struct blocked_thread {
	const struct thread *thread;
	const char *call;
	struct lock *lock;
	int64_t since;
	const struct stack *stack;
	const struct thread *holder;
	const struct stack *holder_stack;
};

/* What a thread holds and waits for. */
struct lock_user {
	const struct thread *thread;
	struct hold *holds; /* the latest first */
	struct lock *wanted;
	struct lock_user *next_waiter;
	int64_t blamed_until;
	/* The holders so far. They are blamed only if the end says that there was a wait. */
	struct wait_share *blamed;
	size_t blamed_count;
	size_t blamed_capacity;
};

struct locks {
	struct analysis *analysis;
	struct dictionary all;
	struct dictionary holders; /* struct wait_share */
	struct dictionary waiters;
	struct dictionary blocked_threads;
	struct order *inversions;
	size_t inversion_count;
	size_t cycle_count;
	bool has_releases;
	uint64_t search_id;
	struct hold *free_holds;
};

extern const struct analyzer lock_analyzer;

/* Notes that `wanted` is asked for under this hold, and any cycle that this closes. */
void lock_order_add(struct locks *locks, const struct hold *hold, struct lock *wanted,
		    const struct stack *stack);

/* From lock-holds.c. */
struct lock_user *lock_user_of(struct locks *locks, struct thread *thread);
void lock_drop_hold(struct locks *locks, struct hold *hold);
void lock_acquire(struct locks *locks, const struct event *event, struct lock *lock,
		  bool is_shared);
void lock_release(struct locks *locks, const struct event *event, struct lock *lock);
void lock_stop_waiting(struct lock_user *user);
void lock_start_waiting(struct locks *locks, const struct event *event, struct lock *lock,
			bool is_shared);
void lock_count_wait(struct locks *locks, struct thread *thread, struct lock *lock, int64_t now);

#endif
