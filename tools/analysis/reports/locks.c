/* report locks: who waited, for what, and because of whom. */
#include <sys/param.h>

#include "tools/analysis/analyzers/locks.h"

static struct lock write_locks(const struct locks *locks, struct report *report, bool of_signals)
{
	static const struct column lock_columns[] = {
		{ "waited_ns", "WAITED", .type = CELL_DURATION },
		{ "waits", "WAITS", .type = CELL_COUNT },
		{ "longest_ns", "LONGEST", CELL_DURATION, .role = COLUMN_MAXIMUM },
		{ "acquisitions", "TAKEN", .type = CELL_COUNT },
		{ "held_ns", "HELD", .type = CELL_DURATION },
		{ "kind", "KIND", CELL_TEXT, .role = COLUMN_KEY },
		{ "process", "PROCESS", CELL_PROCESS, .role = COLUMN_KEY },
		{ "lock", "LOCK", CELL_TEXT, .role = COLUMN_LOOSE_KEY },
		{ "made_at", NULL, CELL_STACK, .role = COLUMN_KEY },
		{ 0 },
	};
	static const struct column signal_columns[] = {
		{ "waited_ns", "WAITED", .type = CELL_DURATION },
		{ "waits", "WAITS", .type = CELL_COUNT },
		{ "longest_ns", "LONGEST", CELL_DURATION, .role = COLUMN_MAXIMUM },
		{ "kind", "KIND", CELL_TEXT, .role = COLUMN_KEY },
		{ "process", "PROCESS", CELL_PROCESS, .role = COLUMN_KEY },
		{ "name", "NAME", CELL_TEXT, .role = COLUMN_LOOSE_KEY },
		{ 0 },
	};
	struct table *table =
		of_signals ? report_table(report, "signals",
					  "Waits for a signal, in which nobody holds anything",
					  signal_columns) :
			     report_table(report, "locks", NULL, lock_columns);
	struct lock sum = { 0 };

	FOR_EACH_VALUE(struct lock, lock, &locks->all) {
		if (lock->is_signal != of_signals || (!lock->waits && !lock->acquisitions))
			continue;
		sum.waited_ns += lock->waited_ns;
		sum.waits += lock->waits;
		sum.longest_ns = MAX(sum.longest_ns, lock->longest_ns);
		sum.held_ns += lock->held_ns;
		sum.acquisitions += lock->acquisitions;
		if (of_signals)
			TABLE_ADD(report, table, { lock->waited_ns }, { lock->waits },
				  { lock->longest_ns }, { .text = lock->kind },
				  { .process = lock->process },
				  { .text = lock_name(report->analysis, lock) });
		else
			TABLE_ADD(report, table, { lock->waited_ns }, { lock->waits },
				  { lock->longest_ns }, { lock->acquisitions }, { lock->held_ns },
				  { .text = lock->kind }, { .process = lock->process },
				  { .text = lock_name(report->analysis, lock) },
				  { .stack = lock->init_stack });
	}
	table_sort(report, table);
	return sum;
}

static void write_shares(const struct dictionary *shares, struct report *report,
			 struct table *table)
{
	FOR_EACH_VALUE(const struct wait_share, share, shares) {
		if (share->waits)
			TABLE_ADD(report, table, { share->ns }, { share->waits },
				  { .text = lock_name(report->analysis, share->lock) },
				  { .thread = share->thread }, { .stack = share->stack });
	}
	table_sort(report, table);
}

static void write_holders_and_waiters(const struct locks *locks, struct report *report)
{
	static const struct column holder_columns[] = {
		{ "caused_ns", "CAUSED", .type = CELL_DURATION },
		{ "waits", "WAITS", .type = CELL_COUNT },
		{ "lock", "LOCK", CELL_TEXT, .role = COLUMN_LOOSE_KEY },
		{ "thread", "HOLDER", CELL_THREAD, .role = COLUMN_KEY },
		{ "stack", "TOOK IT AT", CELL_STACK, .role = COLUMN_KEY },
		{ 0 },
	};
	static const struct column waiter_columns[] = {
		{ "waited_ns", "WAITED", .type = CELL_DURATION },
		{ "waits", "WAITS", .type = CELL_COUNT },
		{ "lock", "LOCK", CELL_TEXT, .role = COLUMN_LOOSE_KEY },
		{ "thread", "WAITER", CELL_THREAD, .role = COLUMN_KEY },
		{ "stack", "WAITED AT", CELL_STACK, .role = COLUMN_KEY },
		{ 0 },
	};

	write_shares(
		&locks->holders, report,
		report_table(report, "holders", "Holders that made others wait", holder_columns));
	write_shares(&locks->waiters, report,
		     report_table(report, "waiters", "Waiters", waiter_columns));
}

static void write_inversions(const struct locks *locks, struct report *report)
{
	static const struct column columns[] = {
		{ "cycle", "CYCLE", CELL_COUNT, .role = COLUMN_DETAIL },
		{ "thread", "THREAD", .type = CELL_THREAD },
		{ "held", "HELD", CELL_TEXT, .role = COLUMN_LOOSE_KEY },
		{ "wanted", "THEN TOOK", CELL_TEXT, .role = COLUMN_LOOSE_KEY },
		{ "held_stack", NULL, .type = CELL_STACK },
		{ "stack", "AT", CELL_STACK, .role = COLUMN_KEY },
		{ 0 },
	};
	struct table *table = report_table(report, "inversions",
					   "Lock-order inversions, which can deadlock", columns);
	size_t shown = 0;

	for (size_t i = 0; i < locks->inversion_count; i++) {
		const struct order *order = &locks->inversions[i];

		TABLE_ADD(report, table, { order->cycle }, { .thread = order->thread },
			  { .text = lock_name(report->analysis, order->first) },
			  { .text = lock_name(report->analysis, order->second) },
			  { .stack = order->first_stack }, { .stack = order->second_stack });
		shown += order->cycle <= report->analysis->top;
	}
	table->shown = shown;
}

/* Returns how many are deadlocked. Those that wait for a signal may be idle, and have a table
 * apart. */
static size_t write_blocked(const struct locks *locks, struct report *report, bool of_signals)
{
	static const struct column columns[] = {
		{ "since_ns", "SINCE", .type = CELL_TIME },
		{ "thread", "THREAD", .type = CELL_THREAD },
		{ "call", NULL, .type = CELL_TEXT },
		{ "lock", "WANTS", CELL_TEXT, .role = COLUMN_LOOSE_KEY },
		{ "holder", "HELD BY", .type = CELL_THREAD },
		{ "deadlock", "DEADLOCK", .type = CELL_FLAG },
		{ "holder_stack", NULL, .type = CELL_STACK },
		{ "stack", "AT", CELL_STACK, .role = COLUMN_KEY },
		{ 0 },
	};
	static const struct column idle_columns[] = {
		{ "since_ns", "SINCE", .type = CELL_TIME },
		{ "thread", "THREAD", .type = CELL_THREAD },
		{ "call", "CALL", .type = CELL_TEXT },
		{ "name", "ON", .type = CELL_TEXT },
		{ "stack", "AT", .type = CELL_STACK },
		{ 0 },
	};
	struct table *table =
		of_signals ? report_table(report, "idle", "Still waiting for a signal at the end",
					  idle_columns) :
			     report_table(report, "blocked", "Still blocked at the end", columns);
	size_t *cycles = locks_find_deadlocks(locks);
	size_t deadlocked = 0;

	FOR_EACH_VALUE(const struct blocked_thread, at, &locks->blocked_threads) {
		bool is_stuck = cycles[dictionary_index(at)];

		if (at->lock->is_signal != of_signals)
			continue;
		deadlocked += is_stuck;
		if (of_signals)
			TABLE_ADD(report, table, { at->since }, { .thread = at->thread },
				  { .text = at->call },
				  { .text = lock_name(report->analysis, at->lock) },
				  { .stack = at->stack });
		else
			TABLE_ADD(report, table, { at->since }, { .thread = at->thread },
				  { .text = at->call },
				  { .text = lock_name(report->analysis, at->lock) },
				  { .thread = at->holder }, { is_stuck },
				  { .stack = at->holder_stack }, { .stack = at->stack });
	}
	table_sort(report, table);
	free(cycles);
	return deadlocked;
}

static void note_doubts(const struct locks *locks, struct report *report, uint64_t acquisitions)
{
	if (acquisitions && !locks->has_releases)
		report_note_if_unsure(
			report,
			"The trace has no unlock. If that was not recorded, holders, inversions and deadlocks are wrong; record with -e @locks.");
	if (acquisitions && report->analysis->has_lttng_events)
		report_note(
			report,
			"LTTng records only the calls that lock and unlock a mutex. A thread in pthread_cond_wait seems to hold its mutex until another takes it, so holds and waits may be overstated.");
	if (locks->has_signalled_waits && !locks->has_signals)
		report_note(
			report,
			"The trace has no signal or broadcast of a condition, so the time to regain its mutex counts as a wait for the condition; record with -e @locks.");
	if (locks->unknown_deadlines)
		report_note(
			report,
			"The trace does not say when %s for a condition timed out, so the time to regain the mutex counts as a wait for the condition; record it again with this version of lttctf.",
			report_count(report, locks->unknown_deadlines, "wait", "waits"));
	if (locks->unclear_cancellations)
		report_note(
			report,
			"%s cancelled, and the trace does not show all of the time that took. It needs -e @locks,@process, and a thread that unlocks its condition's mutex as it ends.",
			report_count(report, locks->unclear_cancellations, "wait was",
				     "waits were"));
	if (locks->has_unordered_holds)
		report_note(
			report,
			"A thread held more than %d locks at once, so an inversion with one of its earlier locks may be missing.",
			MAX_ORDERED_HOLDS);
	if (locks->may_lack_cycles)
		report_note(
			report,
			"Too many locks were nested in one another to search them all, so some inversions may be missing.");
}

static void write_report(void *state, struct report *report)
{
	const struct locks *locks = state;
	size_t deadlocked = write_blocked(locks, report, false);
	struct lock sum;

	write_inversions(locks, report);
	sum = write_locks(locks, report, false);
	write_holders_and_waiters(locks, report);
	write_locks(locks, report, true);
	write_blocked(locks, report, true);
	report_total(report, "waited_ns", sum.waited_ns);
	report_total(report, "waits", sum.waits);
	report_total(report, "acquisitions", sum.acquisitions);
	report_total(report, "longest_ns", sum.longest_ns);
	report_total(report, "held_ns", sum.held_ns);
	report_total(report, "inversions", locks->cycle_count);
	report_total(report, "deadlocked_threads", deadlocked);
	if (!locks->all.count)
		report_saw_no_calls(report);
	if (!locks->all.count)
		report->headline =
			"The trace has no locks. To see them, record with -e @locks --stacks. A named session sees them only in programs that were started by `lttctf run` or given to `lttctf attach`.";
	else if (!sum.waits)
		report->headline = report_format(
			report, "No thread waited for a lock, in %s.",
			report_count(report, sum.acquisitions, "acquisition", "acquisitions"));
	else
		report->headline = report_format(
			report, "Threads waited %s for locks, in %s and %s.",
			report_duration(report, sum.waited_ns),
			report_count(report, sum.waits, "wait", "waits"),
			report_count(report, sum.acquisitions, "acquisition", "acquisitions"));
	note_doubts(locks, report, sum.acquisitions);
	if (deadlocked)
		report_note(report, "%s deadlocked.",
			    report_count(report, deadlocked, "thread is", "threads are"));
}

const struct report_kind locks_report = {
	.name = "locks",
	.analyzer = &lock_analyzer,
	.write = write_report,
	.patterns = "@locks,libc:pthread_cancel," THREAD_END_PATTERNS,
	.top = 5,
	.frames = 4,
	.if_attached =
		"holders and waits from before are unknown; `lttctf report threads -p` shows those",
};
