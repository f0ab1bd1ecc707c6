/* Names the deadlocks, for report threads and report why. */
#include "tools/analysis/reports/thread-text.h"

struct stuck {
	const struct thread *thread;
	const char *lock; /* NULL for a join */
	const struct thread *holder; /* NULL if it is unknown */
	const char *description;
	const struct stack *stack;
};

struct listing {
	struct report *report;
	struct table *rows;
	struct table *paragraph;
	struct deadlock_counts counts;
};

static void start_deadlock(struct listing *listing, const struct deadlock *deadlock)
{
	struct report *report = listing->report;
	const char *what = deadlock->is_cycle ? "a thread waits for itself" :
						"a thread waits for a lock whose owner is gone";

	if (deadlock->count > 1)
		what = report_format(report, "%zu threads wait for each other", deadlock->count);
	if (deadlock->stuck_behind)
		what = report_format(
			report, "%s, and %s stuck as a result", what,
			report_count(report, deadlock->stuck_behind, "more is", "more are"));
	listing->counts.threads += deadlock->count;
	listing->paragraph =
		listing->counts.deadlocks++ < report->analysis->top ?
			report_paragraph(report, report_format(report, "Deadlock: %s", what)) :
			NULL;
}

static void add_stuck(struct listing *listing, struct stuck stuck)
{
	struct report *report = listing->report;
	const struct stack *stack = report_above_libc(report, stuck.stack);

	TABLE_ADD(report, listing->rows, { listing->counts.deadlocks }, { .thread = stuck.thread },
		  { .text = stuck.lock }, { .thread = stuck.holder }, { .stack = stack });
	if (listing->paragraph)
		report_sentence(report, listing->paragraph,
				report_format(report, "%s waits for %s%s",
					      report_thread(report, stuck.thread),
					      stuck.description, stack ? ", at" : ""),
				stack);
}

static void add_polled(struct listing *listing, const struct deadlock *deadlock, struct map *listed)
{
	start_deadlock(listing, deadlock);
	for (size_t i = 0; i < deadlock->count; i++) {
		const struct thread *thread = deadlock->threads[i]->thread;
		const struct thread_wait *wait = deadlock->threads[i]->wait;

		map_get(listed, KEY(thread));
		add_stuck(listing,
			  (struct stuck){ thread, wait->kind == WAIT_JOIN ? NULL : wait->target,
					  thread_wait_owner(thread, wait),
					  report_wait(listing->report, thread, wait),
					  wait->stack });
	}
}

static const struct blocked_thread *holder_of(const struct locks *locks,
					      const struct blocked_thread *waiter)
{
	return DICTIONARY_FIND(&locks->blocked_threads, KEY(waiter->holder));
}

/* A wait with a timeout will end. */
static void add_traced(struct listing *listing, const struct locks *locks,
		       const struct blocked_thread *first, struct map *listed)
{
	const struct blocked_thread *at = first;
	struct report *report = listing->report;
	bool is_new = true;
	size_t count = 0;

	do {
		is_new &= !map_find(listed, KEY(at->thread)) &&
			  (strstr(at->call, "wait") ||
			   (!strstr(at->call, "timed") && !strstr(at->call, "_clock")));
		map_get(listed, KEY(at->thread));
		count++;
	} while ((at = holder_of(locks, at)) != first);
	if (!is_new)
		return;
	start_deadlock(listing, &(struct deadlock){ .count = count, .is_cycle = true });
	for (; count--; at = holder_of(locks, at)) {
		const char *lock = lock_name(report->analysis, at->lock);

		add_stuck(listing,
			  (struct stuck){ at->thread, lock, at->holder,
					  report_format(report, "%s %s, held by %s", at->lock->kind,
							lock, report_thread(report, at->holder)),
					  at->stack });
	}
}

static void add_all_traced(struct listing *listing, const struct locks *locks, struct map *listed)
{
	size_t *cycles = locks_find_deadlocks(locks);

	FOR_EACH_VALUE(const struct blocked_thread, at, &locks->blocked_threads) {
		if (cycles[dictionary_index(at)] && !map_find(listed, KEY(at->thread)))
			add_traced(listing, locks, at, listed);
	}
	free(cycles);
}

struct deadlock_counts report_deadlocks(struct report *report, const struct deadlock *polled,
					const struct locks *locks)
{
	static const struct column columns[] = {
		{ "cycle", NULL, CELL_COUNT, .role = COLUMN_DETAIL },
		{ "thread", NULL, .type = CELL_THREAD },
		{ "lock", NULL, .type = CELL_TEXT },
		{ "holder", NULL, .type = CELL_THREAD },
		{ "stack", NULL, .type = CELL_STACK },
		{ 0 },
	};
	struct listing listing = { report,
				   .rows = report_table(report, "deadlocks", NULL, columns) };
	struct map listed = { 0 };

	listing.rows->is_json_only = true;
	for (; polled; polled = polled->next)
		add_polled(&listing, polled, &listed);
	if (locks)
		add_all_traced(&listing, locks, &listed);
	if (listing.counts.deadlocks > report->analysis->top)
		report_note(report, "There are more deadlocks; --top 0 shows all.");
	map_free(&listed);
	return listing.counts;
}
