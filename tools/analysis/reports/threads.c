/* report threads: what each thread did, and what it is doing at the end. */
#include "tools/analysis/reports/blocked-time.h"

#include "tools/symbols/stack-text.h"
#include "tools/text/format.h"

/* Fewer threads than this keep a row each. */
#define MIN_FOLDED 4
/* The last poll of a thread that was killed is at most this long before its process's end. */
#define KILL_NS 250000000

struct threads {
	struct analysis *analysis;
	struct thread_states *states;
	struct blocked_time blocked;
	struct map last_samples; /* stacks, by thread */
};

/* One thread at the end, or several that are alike. */
struct row {
	const struct thread_times *times;
	const char *state;
	bool has_wait;
	struct thread_wait wait;
	const struct stack *stack;
	bool is_deadlocked;
	uint64_t count;
	uint64_t ns[STATE_COUNT];
};

static bool is_in_deadlock(const struct deadlock *deadlock, const struct thread_times *times)
{
	for (; deadlock; deadlock = deadlock->next) {
		for (size_t i = 0; i < deadlock->count; i++) {
			if (deadlock->threads[i] == times)
				return true;
		}
	}
	return false;
}

static bool was_killed(const struct thread_times *times)
{
	const struct process *process = times->thread->process;

	return process->end && process->end->state == CTF_KILLED && !process->has_execed &&
	       process->last_time - times->until < KILL_NS;
}

/* A thread that was killed is shown as it was just before. */
static struct row row_of(const struct threads *threads, const struct thread_times *times,
			 const struct deadlock *deadlocks)
{
	const struct stack **sample = map_find(&threads->last_samples, KEY(times->thread));
	const struct process *process = times->thread->process;
	struct row row = { times, thread_state_name(times->state), .count = 1,
			   .is_deadlocked = times->wait && is_in_deadlock(deadlocks, times) };
	bool has_ended = times->has_exited || process->has_execed ||
			 (process->end && process->end->state != CTF_RUNNING &&
			  process->final_time <= threads->analysis->end);

	memcpy(row.ns, times->ns, sizeof(row.ns));
	if (has_ended && !was_killed(times) && !row.is_deadlocked) {
		row.state = process->has_execed && times->thread->tid == process->pid ? "exec" :
											"exited";
	} else if (times->wait && (has_ended || times->state == STATE_BLOCKED)) {
		row.state = thread_state_name(STATE_BLOCKED);
		row.has_wait = true;
		row.wait = *times->wait;
		row.stack = row.wait.stack;
	} else if (times->state == STATE_RUNNING || times->state == STATE_RUNNABLE) {
		row.stack = sample ? *sample : NULL;
	}
	return row;
}

static bool is_resting(const struct thread_wait *wait)
{
	return thread_wait_is_idle(wait) || wait->kind == WAIT_SLEEP;
}

static int urgency(const struct row *row)
{
	if (row->is_deadlocked)
		return 2;
	return row->has_wait ? !is_resting(&row->wait) : strncmp(row->state, "runn", 4) == 0;
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *one = left;
	const struct row *other = right;

	if (urgency(one) != urgency(other))
		return urgency(other) - urgency(one);
	if (one->ns[STATE_RUNNING] != other->ns[STATE_RUNNING])
		return one->ns[STATE_RUNNING] > other->ns[STATE_RUNNING] ? -1 : 1;
	return dictionary_index(one->times) < dictionary_index(other->times) ? -1 : 1;
}

static void write_each(struct report *report, const struct row *rows, size_t count)
{
	static const struct column columns[] = {
		{ "thread", "THREAD", CELL_THREAD, .role = COLUMN_KEY },
		{ "running_ns", "RUNNING", .type = CELL_DURATION },
		{ "runnable_ns", "RUNNABLE", .type = CELL_DURATION },
		{ "blocked_ns", "BLOCKED", .type = CELL_DURATION },
		{ "unknown_ns", NULL, .type = CELL_DURATION },
		{ "approximate", NULL, .type = CELL_FLAG },
		{ "state", NULL, .type = CELL_TEXT },
		{ "call", NULL, .type = CELL_TEXT },
		{ "wait", NULL, .type = CELL_TEXT },
		{ "target", NULL, .type = CELL_TEXT },
		{ "holder", NULL, .type = CELL_THREAD },
		{ "description", NULL, .type = CELL_TEXT },
		{ "deadlock", NULL, .type = CELL_FLAG },
		{ "stack", NULL, .type = CELL_STACK },
		{ 0 },
	};
	struct table *table = report_table(report, "threads", NULL, columns);

	table->is_json_only = table->is_for_comparison = true;
	for (const struct row *row = rows; row < rows + count; row++) {
		const struct thread *thread = row->times->thread;

		TABLE_ADD(
			report, table, { .thread = thread }, { row->ns[STATE_RUNNING] },
			{ row->ns[STATE_RUNNABLE] }, { row->ns[STATE_BLOCKED] },
			{ row->ns[STATE_UNKNOWN] }, { row->times->is_approximate },
			{ .text = row->state }, { .text = row->wait.call },
			{ .text = row->has_wait ? wait_kind_name(row->wait.kind) : NULL },
			{ .text = row->wait.target },
			{ .thread = thread_wait_owner(thread, &row->wait) },
			{ .text = row->has_wait ? report_wait(report, thread, &row->wait) : NULL },
			{ row->is_deadlocked }, { .stack = row->stack });
	}
	table_show_top(report, table);
}

struct groups {
	struct dictionary rows;
	struct map lines; /* the text of each stack */
	struct dictionary texts;
};

/* A compiler may make several copies of one line. Where there is no stack, the name serves. */
static struct row *group_of(struct groups *groups, const struct row *row)
{
	const struct thread *thread = row->times->thread;
	const char **lines = map_get(&groups->lines, KEY(row->stack));

	if (row->stack && !*lines) {
		struct stack above = stack_above_libc(row->stack);
		char *text = stack_to_text(&above, SIZE_MAX);

		*lines = dictionary_intern(&groups->texts, text, strlen(text));
		free(text);
	}
	return DICTIONARY_GET(&groups->rows, struct row, KEY(thread->process->name),
			      dictionary_hash(row->state, strlen(row->state)), row->wait.kind,
			      KEY(row->wait.call), row->is_deadlocked, KEY(*lines ?: thread->name));
}

/* Returns how many rows are left. */
static size_t fold(struct row *rows, size_t count)
{
	struct groups groups = { 0 };
	size_t kept = 0;

	for (const struct row *row = rows; row < rows + count; row++) {
		struct row *group = group_of(&groups, row);

		if (!group->count) {
			*group = *row;
			continue;
		}
		group->count++;
		wait_keep_common(&group->wait, &row->wait);
		for (int state = 0; state < STATE_COUNT; state++)
			group->ns[state] += row->ns[state];
	}
	for (size_t i = 0; i < count; i++) {
		const struct row *group = group_of(&groups, &rows[i]);

		if (group->count < MIN_FOLDED)
			rows[kept++] = rows[i];
		else if (group->times == rows[i].times)
			rows[kept++] = *group;
	}
	dictionary_free(&groups.rows);
	dictionary_free(&groups.texts);
	map_free(&groups.lines);
	qsort(rows, kept, sizeof(*rows), compare_rows);
	return kept;
}

static void write_groups(struct report *report, const struct row *rows, size_t count)
{
	static const struct column columns[] = {
		{ "running_ns", "RUNNING", .type = CELL_DURATION },
		{ "runnable_ns", "RUNNABLE", .type = CELL_DURATION },
		{ "blocked_ns", "BLOCKED", .type = CELL_DURATION },
		{ "count", NULL, .type = CELL_COUNT },
		{ "threads", "THREAD", .type = CELL_TEXT },
		{ "description", "AT THE END", .type = CELL_TEXT },
		{ "stack", "AT", .type = CELL_STACK },
		{ 0 },
	};
	struct table *table = report_table(report, "groups", NULL, columns);

	for (const struct row *row = rows; row < rows + count; row++) {
		const struct thread *thread = row->times->thread;

		TABLE_ADD(report, table, { row->ns[STATE_RUNNING] }, { row->ns[STATE_RUNNABLE] },
			  { row->ns[STATE_BLOCKED] }, { row->count },
			  { .text = report_threads(report, thread, row->count) },
			  { .text = row->has_wait ? report_wait(report, thread, &row->wait) :
						    row->state },
			  { .stack = report_above_libc(report, row->stack) });
	}
	table_show_top(report, table);
}

/* A deadlock has the headline. */
static void add_line(struct report *report, const char *line)
{
	if (report->headline)
		report_note(report, "%s", line);
	else
		report->headline = line;
}

static void summarize(struct report *report, const struct row *rows, size_t count, bool has_states)
{
	static const char *const keys[] = { "unknown_ns", "running_ns", "runnable_ns",
					    "blocked_ns" };
	uint64_t ns[STATE_COUNT] = { 0 };
	size_t approximate = 0;
	size_t hidden = 0;
	size_t unsampled = 0;

	for (const struct row *row = rows; row < rows + count; row++) {
		for (int state = 0; state < STATE_COUNT; state++)
			ns[state] += row->ns[state];
		approximate += row->times->is_approximate;
		hidden += row->times->wait && row->times->wait->is_hidden;
		unsampled += !row->has_wait && !row->stack && urgency(row);
	}
	report_total(report, "threads", count);
	for (int state = 0; state < STATE_COUNT; state++)
		report_total(report, keys[state], ns[state]);
	if (!count) {
		report->has_no_data = true;
		add_line(
			report,
			has_states ?
				"The range or the filter leaves out all threads." :
				"The trace does not show what its threads did. To see that, record with -e @sched,@cpu.");
		return;
	}
	add_line(report, report_format(report, "%s: %s running, %s runnable and %s blocked.",
				       report_count(report, count, "thread", "threads"),
				       report_duration(report, ns[STATE_RUNNING]),
				       report_duration(report, ns[STATE_RUNNABLE]),
				       report_duration(report, ns[STATE_BLOCKED])));
	if (ns[STATE_UNKNOWN])
		report_note(
			report,
			"Another %s is unknown, because events of @sched were lost or not recorded.",
			report_duration(report, ns[STATE_UNKNOWN]));
	if (approximate)
		report_note(
			report,
			"The times of %s are approximate, because sched:off is missing for some or all of %s time.",
			report_count(report, approximate, "thread", "threads"),
			approximate == 1 ? "its" : "their");
	if (hidden)
		report_note(
			report,
			"The kernel did not show the call or the stack of %s. That takes permission to debug the process: run lttctf as root, or set kernel.yama.ptrace_scope to 0.",
			report_count(report, hidden, "thread", "threads"));
	if (unsampled)
		report_note(
			report,
			"A running thread's stack comes from cpu:sample, and the trace has none for %s.",
			report_count(report, unsampled, "thread", "threads"));
}

/* If no thread had, the table of waits would only repeat the table of threads. */
static bool had_other_waits(const struct row *row)
{
	int64_t last_ns = row->has_wait ? row->times->until - row->times->wait_begin : 0;

	return row->ns[STATE_RUNNING] && (int64_t)row->ns[STATE_BLOCKED] > last_ns + last_ns / 4;
}

static void write_report(void *state, struct report *report)
{
	const struct threads *threads = state;
	const struct deadlock *deadlocks = thread_states_deadlocks(threads->states);
	struct row *rows = xcalloc(threads->states->threads.count + 1, sizeof(*rows));
	bool has_other_waits = false;
	size_t count = 0;

	FOR_EACH_VALUE(const struct thread_times, times, &threads->states->threads) {
		if (!times->is_selected || times->until < report->analysis->begin)
			continue;
		rows[count] = row_of(threads, times, deadlocks);
		has_other_waits |= had_other_waits(&rows[count++]);
	}
	qsort(rows, count, sizeof(*rows), compare_rows);
	report_total(report, "deadlocked_threads",
		     report_deadlocks(report, deadlocks, NULL).threads);
	summarize(report, rows, count, threads->states->threads.count);
	write_each(report, rows, count);
	write_groups(report, rows, fold(rows, count));
	blocked_time_write(&threads->blocked, report)->is_json_only = !has_other_waits;
	free(rows);
}

static int classify(const struct event_class *class)
{
	return *class->group && strcmp(class->name, "cpu:sample") == 0;
}

static void on_sample(void *state, const struct event *event)
{
	struct threads *threads = state;

	*(const struct stack **)map_get(&threads->last_samples, KEY(event->thread)) =
		event_stack(event);
}

static void start(void *state)
{
	struct threads *threads = state;

	threads->states = thread_states_add(threads->analysis);
	blocked_time_follow(&threads->blocked, threads->states);
}

static void free_threads(void *state)
{
	struct threads *threads = state;

	blocked_time_free(&threads->blocked);
	map_free(&threads->last_samples);
}

static const struct analyzer analyzer = {
	.size = sizeof(struct threads),
	.classify = classify,
	.start = start,
	.event = on_sample,
	.free = free_threads,
};

const struct report_kind threads_report = {
	.name = "threads",
	.analyzer = &analyzer,
	.write = write_report,
	.patterns = "@sched,@cpu",
	.top = 10,
	.frames = 4,
};
