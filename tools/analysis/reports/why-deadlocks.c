/* Names deadlocks. The polls see those from before the trace, and libc's calls those with no poll.
 */
#include "tools/analysis/reports/why.h"
#include "tools/text/format.h"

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
	size_t count;
};

static const char *name_of(struct report *report, const struct thread *thread)
{
	struct buffer text = { 0 };

	cell_add_text(&text, report->analysis, CELL_THREAD, (union cell){ .thread = thread }, 0);
	return format_move_to(&report->arena, &text);
}

static void start_deadlock(struct listing *listing, size_t threads, bool is_cycle)
{
	struct report *report = listing->report;
	const char *title = "Deadlock: a thread waits for a lock whose owner is gone";

	if (is_cycle)
		title = threads == 1 ?
				"Deadlock: a thread waits for itself" :
				report_format(report, "Deadlock: %zu threads wait for each other",
					      threads);
	listing->paragraph =
		listing->count++ < report->analysis->top ? why_paragraph(report, title) : NULL;
}

static void add_stuck(struct listing *listing, struct stuck stuck)
{
	struct report *report = listing->report;
	const struct stack *stack = why_caller(report, stuck.stack);

	TABLE_ADD(report, listing->rows, { listing->count }, { .thread = stuck.thread },
		  { .text = stuck.lock }, { .thread = stuck.holder }, { .stack = stack });
	if (listing->paragraph)
		why_add_line(report, listing->paragraph,
			     report_format(report, "%s waits for %s%s",
					   name_of(report, stuck.thread), stuck.description,
					   stack ? ", at" : ""),
			     stack);
}

static void add_polled(struct listing *listing, const struct deadlock *deadlock, struct map *listed)
{
	start_deadlock(listing, deadlock->count, deadlock->is_cycle);
	for (size_t i = 0; i < deadlock->count; i++) {
		const struct thread *thread = deadlock->threads[i]->thread;
		const struct thread_wait *wait = deadlock->threads[i]->wait;
		struct buffer text = { 0 };

		map_get(listed, KEY(thread));
		thread_wait_add_text(&text, thread, wait);
		add_stuck(listing,
			  (struct stuck){ thread, wait->kind == WAIT_JOIN ? NULL : wait->target,
					  thread_wait_owner(thread, wait),
					  format_move_to(&listing->report->arena, &text),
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
	start_deadlock(listing, count, true);
	for (; count--; at = holder_of(locks, at)) {
		const char *lock = lock_name(report->analysis, at->lock);

		add_stuck(listing,
			  (struct stuck){ at->thread, lock, at->holder,
					  report_format(report, "%s %s, held by %s", at->lock->kind,
							lock, name_of(report, at->holder)),
					  at->stack });
	}
}

size_t why_write_deadlocks(struct report *report, const struct histories *histories)
{
	static const struct column columns[] = {
		{ "cycle", NULL, CELL_COUNT }, { "thread", NULL, CELL_THREAD },
		{ "lock", NULL, CELL_TEXT },   { "holder", NULL, CELL_THREAD },
		{ "stack", NULL, CELL_STACK }, { 0 },
	};
	struct listing listing = { report,
				   .rows = report_table(report, "deadlocks", NULL, columns) };
	const struct locks *locks = histories->locks;
	size_t *cycles = locks_find_deadlocks(locks);
	bool *is_done = xcalloc(locks->blocked_threads.count + 1, sizeof(*is_done));
	struct map listed = { 0 };

	listing.rows->is_json_only = true;
	for (const struct deadlock *at = thread_states_deadlocks(histories->states); at;
	     at = at->next)
		add_polled(&listing, at, &listed);
	FOR_EACH_VALUE(const struct blocked_thread, at, &locks->blocked_threads) {
		size_t cycle = cycles[dictionary_index(at)];

		if (cycle && !is_done[cycle])
			add_traced(&listing, locks, at, &listed);
		is_done[cycle] = true;
	}
	map_free(&listed);
	free(is_done);
	free(cycles);
	return listing.count;
}
