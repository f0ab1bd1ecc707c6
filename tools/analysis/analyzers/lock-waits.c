/*
 * Blames each moment of a wait on the lock's earliest holder at that moment.
 *
 * A release does not visit the waiters. Instead, while any wait is open, the lock keeps a log of
 * its holders' turns, and a wait is a range of that log. The closed waits are settled together,
 * when the last one closes or the log has doubled.
 */
#include "tools/analysis/analyzers/locks.h"

#define MIN_LOG_LIMIT 256

struct turn {
	struct wait_share *holder;
	uint64_t ns;
};

struct turn_range {
	size_t first;
	size_t end;
};

struct turn_log {
	struct turn *turns;
	size_t count;
	size_t capacity;
	struct turn_range *closed; /* the waits that count, in the order of their ends */
	size_t closed_count;
	size_t closed_capacity;
	size_t limit; /* of the two counts together */
};

/* These two keep a Fenwick tree, which counts waits by their first turn. */
static void add_at(int64_t *tree, size_t size, size_t turn, int amount)
{
	for (; turn < size; turn |= turn + 1)
		tree[turn] += amount;
}

static uint64_t sum_before(const int64_t *tree, size_t turn)
{
	int64_t sum = 0;

	for (; turn; turn &= turn - 1)
		sum += tree[turn - 1];
	return sum;
}

static void start_pass(struct turn_log *log)
{
	for (size_t i = 0; i < log->count; i++)
		log->turns[i].holder->turns_through_last = 0;
}

static void settle_closed_waits(struct turn_log *log)
{
	size_t ended = 0;
	int64_t *tree;

	if (!log->closed_count)
		return;
	tree = xcalloc(log->count, sizeof(*tree));
	for (size_t i = 0; i < log->closed_count; i++)
		add_at(tree, log->count, log->closed[i].first, 1);
	start_pass(log);
	for (size_t i = 0; i < log->count; i++) {
		struct wait_share *holder = log->turns[i].holder;
		uint64_t waiting;

		for (; ended < log->closed_count && log->closed[ended].end <= i; ended++)
			add_at(tree, log->count, log->closed[ended].first, -1);
		waiting = sum_before(tree, i + 1);
		holder->ns += waiting * log->turns[i].ns;
		/* A wait that had begun by the holder's last turn was counted then. */
		holder->waits += waiting - sum_before(tree, holder->turns_through_last);
		holder->turns_through_last = i + 1;
	}
	log->closed_count = 0;
	free(tree);
}

/* Keeps what the open waits need: one turn for each holder, from each of their starts to the next.
 */
static void shorten(struct lock *lock)
{
	struct lock_wait *wait = TAILQ_FIRST(&lock->open_waits);
	struct turn_log *log = lock->turns;
	size_t kept = 0, latest_start = 0, open_count = 0;

	start_pass(log);
	for (size_t i = wait->first_turn;; i++) {
		struct wait_share *holder;

		for (; wait && wait->first_turn == i; wait = TAILQ_NEXT(wait, link), open_count++)
			wait->first_turn = latest_start = kept;
		if (i == log->count)
			break;
		holder = log->turns[i].holder;
		if (holder->turns_through_last > latest_start) {
			log->turns[holder->turns_through_last - 1].ns += log->turns[i].ns;
		} else {
			log->turns[kept++] = log->turns[i];
			holder->turns_through_last = kept;
		}
	}
	log->count = kept;
	log->limit = MIN_LOG_LIMIT + 2 * (kept + open_count);
}

static void add_turn(struct locks *locks, const struct hold *hold, uint64_t ns)
{
	struct lock *lock = hold->lock;
	struct wait_share *holder = DICTIONARY_GET(&locks->holders, struct wait_share, KEY(lock),
						   KEY(hold->user->thread), KEY(hold->stack));
	struct turn_log *log = lock->turns;

	holder->lock = lock;
	holder->thread = hold->user->thread;
	holder->stack = hold->stack;
	if (!log) {
		log = lock->turns = xcalloc(1, sizeof(*log));
		log->limit = MIN_LOG_LIMIT;
	}
	log->turns = xgrow(log->turns, &log->capacity, log->count + 1, sizeof(*log->turns));
	log->turns[log->count++] = (struct turn){ holder, ns };
	if (log->count + log->closed_count > log->limit) {
		settle_closed_waits(log);
		shorten(lock);
	}
}

void lock_pass_time(struct locks *locks, struct lock *lock, int64_t now)
{
	const struct hold *hold = TAILQ_FIRST(&lock->holds);
	uint64_t ns = (uint64_t)now - (uint64_t)lock->time;

	if (now <= lock->time)
		return;
	lock->time = now;
	if (!hold)
		return;
	lock->busy_ns += ns;
	if (TAILQ_EMPTY(&lock->open_waits))
		return;
	add_turn(locks, hold, ns);
	if (locks->on_turn)
		locks->on_turn(locks->context, lock, hold->user->thread, now - (int64_t)ns, now);
}

void lock_wait_open(struct lock_wait *wait, struct lock *lock)
{
	lock_wait_close(wait, false);
	*wait = (struct lock_wait){
		.lock = lock,
		.since = lock->time,
		.busy_before = lock->busy_ns,
		.first_turn = lock->turns ? lock->turns->count : 0,
	};
	TAILQ_INSERT_TAIL(&lock->open_waits, wait, link);
}

void lock_wait_move(struct lock_wait *to, struct lock_wait *from)
{
	struct lock *lock = from->lock;

	lock_wait_close(to, false);
	*to = *from;
	TAILQ_INSERT_AFTER(&lock->open_waits, from, to, link);
	lock_wait_close(from, false);
}

void lock_wait_close(struct lock_wait *wait, bool is_counted)
{
	struct lock *lock = wait->lock;
	struct turn_log *log;

	if (!lock)
		return;
	TAILQ_REMOVE(&lock->open_waits, wait, link);
	wait->lock = NULL;
	log = lock->turns;
	if (!log)
		return;
	if (is_counted && wait->first_turn < log->count) {
		log->closed = xgrow(log->closed, &log->closed_capacity, log->closed_count + 1,
				    sizeof(*log->closed));
		log->closed[log->closed_count++] =
			(struct turn_range){ wait->first_turn, log->count };
	}
	if (TAILQ_EMPTY(&lock->open_waits)) {
		settle_closed_waits(log);
		lock_free_turns(lock);
	}
}

void lock_free_turns(struct lock *lock)
{
	if (!lock->turns)
		return;
	free(lock->turns->turns);
	free(lock->turns->closed);
	free(lock->turns);
	lock->turns = NULL;
}
