#include "tools/analysis/reports/blocked-time.h"

#define MAX_TITLE_LENGTH 36

struct wait_sum {
	struct thread_wait wait;
	bool is_unseen;
	const struct thread *first;
	uint64_t threads;
	uint64_t ns;
	uint64_t estimated_ns;
};

void wait_keep_common(struct thread_wait *wait, const struct thread_wait *other)
{
	if (wait->target != other->target)
		wait->target = NULL;
	if (wait->owner != other->owner)
		wait->owner = wait->is_owner_gone = 0;
}

static void on_period(void *state, const struct thread_period *period)
{
	static const struct thread_wait unseen = { .kind = WAIT_NONE };
	const struct thread_wait *wait = period->wait ?: &unseen;
	struct blocked_time *blocked = state;
	struct wait_sum *sum;
	bool is_one_of_many;
	bool *is_counted;

	if (period->state != STATE_BLOCKED ||
	    !thread_states_of(blocked->states, period->thread)->is_selected)
		return;
	is_one_of_many = (wait->kind == WAIT_NET && wait->is_server) || wait->kind == WAIT_PIPE ||
			 (wait->address && wait->stack && wait->kind != WAIT_MUTEX);
	sum = DICTIONARY_GET(&blocked->waits, struct wait_sum, wait->kind, KEY(wait->call),
			     KEY(wait->stack), is_one_of_many ? 0 : KEY(wait->target));
	if (!sum->first)
		*sum = (struct wait_sum){ *wait, !period->wait, .first = period->thread };
	wait_keep_common(&sum->wait, wait);
	sum->ns += period->end - period->begin;
	sum->estimated_ns += period->is_wait_estimated ? period->end - period->begin : 0;
	is_counted = DICTIONARY_GET(&blocked->waiters, bool, KEY(sum), KEY(period->thread));
	sum->threads += !*is_counted;
	*is_counted = true;
}

const char *report_threads(struct report *report, const struct thread *first, uint64_t count)
{
	struct process process = *first->process;
	struct thread named = *first;
	const char *name;

	/* A title can be a whole command line. */
	if (process.title && strlen(process.title) > MAX_TITLE_LENGTH)
		process.title =
			report_format(report, "%.*s...", MAX_TITLE_LENGTH - 3, process.title);
	named.process = &process;
	name = report_thread(report, &named);
	return count > 1 ? report_format(report, "%s and %s", name,
					 report_count(report, count - 1, "more", "more")) :
			   name;
}

/* A wait for a thread or a child has its cause in another row. */
static int rank_of(const struct thread_wait *wait)
{
	return thread_wait_is_idle(wait) ? 2 : wait->kind == WAIT_JOIN || wait->kind == WAIT_CHILD;
}

static int compare_waits(const void *left, const void *right)
{
	const struct wait_sum *one = *(struct wait_sum *const *)left;
	const struct wait_sum *other = *(struct wait_sum *const *)right;

	if (rank_of(&one->wait) != rank_of(&other->wait))
		return rank_of(&one->wait) - rank_of(&other->wait);
	if (one->ns != other->ns)
		return one->ns > other->ns ? -1 : 1;
	return dictionary_index(one) < dictionary_index(other) ? -1 : 1;
}

/* Waits that ended before their stacks were read join the largest sum for the same thing. */
static void merge_stackless(struct wait_sum **sums, size_t count)
{
	struct dictionary largest = { 0 };

	qsort(sums, count, sizeof(void *), compare_waits);
	for (size_t i = 0; i < 2 * count; i++) {
		struct wait_sum *sum = sums[i % count];
		struct wait_sum **into = DICTIONARY_GET(&largest, struct wait_sum *, sum->wait.kind,
							KEY(sum->wait.call), KEY(sum->wait.target),
							KEY(sum->first->process->name));

		if (sum->wait.stack && !*into) {
			*into = sum;
		} else if (!sum->wait.stack && *into) {
			(*into)->ns += sum->ns;
			(*into)->estimated_ns += sum->ns;
			sum->ns = 0;
		}
	}
	dictionary_free(&largest);
}

struct table *blocked_time_write(const struct blocked_time *blocked, struct report *report)
{
	static const struct column columns[] = {
		{ "time_ns", "BLOCKED", .type = CELL_DURATION },
		{ "estimated_ns", NULL, .type = CELL_DURATION },
		{ "count", NULL, CELL_COUNT, .role = COLUMN_MAXIMUM },
		{ "threads", "THREAD", .type = CELL_TEXT },
		{ "idle", "IDLE", .type = CELL_FLAG },
		{ "call", NULL, CELL_TEXT, .role = COLUMN_KEY },
		{ "wait", NULL, CELL_TEXT, .role = COLUMN_KEY },
		{ "target", NULL, CELL_TEXT, .role = COLUMN_LOOSE_KEY },
		{ "description", "IN", .type = CELL_TEXT },
		{ "stack", "AT", CELL_STACK, .role = COLUMN_KEY },
		{ 0 },
	};
	struct table *table = report_table(report, "waits", "Where they were blocked", columns);
	size_t count = blocked->waits.count;
	struct wait_sum **sums;

	if (!count)
		return table;
	sums = arena_copy(&report->arena, blocked->waits.values, count * sizeof(void *));
	merge_stackless(sums, count);
	qsort(sums, count, sizeof(void *), compare_waits);
	for (size_t i = 0; i < count; i++) {
		const struct wait_sum *sum = sums[i];

		if (!sum->ns)
			continue;
		TABLE_ADD(report, table, { sum->ns }, { sum->estimated_ns }, { sum->threads },
			  { .text = report_threads(report, sum->first, sum->threads) },
			  { thread_wait_is_idle(&sum->wait) }, { .text = sum->wait.call },
			  { .text = sum->is_unseen ? NULL : wait_kind_name(sum->wait.kind) },
			  { .text = sum->wait.target },
			  { .text = sum->is_unseen ? "(waits that no poll saw)" :
						     report_wait(report, sum->first, &sum->wait) },
			  { .stack = report_above_libc(report, sum->wait.stack) });
	}
	table_show_top(report, table);
	return table;
}

void blocked_time_follow(struct blocked_time *blocked, struct thread_states *states)
{
	blocked->states = states;
	thread_states_listen(states, on_period, blocked);
}

void blocked_time_free(struct blocked_time *blocked)
{
	dictionary_free(&blocked->waits);
	dictionary_free(&blocked->waiters);
}
