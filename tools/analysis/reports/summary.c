/* report summary: the processes, the busiest events, the waits and the failures. */
#include <sys/wait.h>

#include "tools/analysis/pass/system-calls.h"
#include "tools/analysis/reports/failing-calls.h"
#include "tools/analysis/reports/process-tree.h"
#include "tools/analysis/reports/recordings.h"

enum { OTHER = 1, JOURNAL, EXIT, WAIT };

struct call_stats {
	const char *name;
	const struct thread *thread;
	uint64_t count;
	uint64_t ns;
	const struct stack *stack;
	uint64_t longest_ns;
};

struct summary {
	struct analysis *analysis;
	struct map event_counts; /* by name */
	struct dictionary waits;
	struct failing_calls failures;
};

static int classify(const struct event_class *class)
{
	static const struct operation_row rows[] = {
		{ "exit _exit", EXIT },
		{ "wait waitpid wait3 wait4", WAIT },
		{ 0 },
	};
	int operation = event_class_operation(class, rows);

	if (event_class_is_journal(class))
		return JOURNAL;
	return operation ? operation : OTHER;
}

static void start_process(void *state, struct process *process)
{
	struct process_node node = { .status = -1,
				     .begin = process->first_time,
				     .process = process };

	process->slots[PROCESS_SUMMARY] =
		arena_copy(&((struct summary *)state)->analysis->arena, &node, sizeof(node));
}

static void add_wait(struct summary *summary, const struct thread *thread, int64_t now)
{
	const struct span_state *span = innermost_span(thread);
	struct call_stats *stats;

	if (!span->label->call)
		return;
	stats = DICTIONARY_GET(&summary->waits, struct call_stats, KEY(thread), KEY(span->label));
	stats->name = span->label->call;
	stats->thread = thread;
	stats->count++;
	stats->ns += span_call_time(span, now);
	if (span_call_time(span, now) >= stats->longest_ns) {
		stats->longest_ns = span_call_time(span, now);
		stats->stack = span->stack;
	}
}

static void record_exit_status(struct summary *summary, const struct event *event, int operation)
{
	int status = (int)event_number(event, FIELD_STATUS);
	int64_t pid = analysis_child_pid(summary->analysis, event->process,
					 event_number(event, FIELD_RESULT));
	const struct process *child =
		operation == WAIT && pid > 0 ?
			analysis_find_process(summary->analysis, event->process, pid) :
			NULL;

	if (operation == EXIT)
		node_of(event->process)->status = W_EXITCODE(status & 0xff, 0);
	else if (child && status >= 0 && (WIFEXITED(status) || WIFSIGNALED(status)))
		node_of(child)->status = status;
}

static void on_event(void *state, const struct event *event)
{
	struct summary *summary = state;
	struct event copy;
	const struct event *call = event_as_call(event, &copy);

	if (call)
		failing_calls_follow(&summary->failures, summary->analysis, call);
	/* A lock that was free was not waited for. */
	if (call && call->is_counted && event_ends_span(call) &&
	    (call->class->fields[FIELD_WAITED] < 0 || event_number(call, FIELD_WAITED)))
		add_wait(summary, call->thread, call->time);
	if (event->operation >= EXIT)
		record_exit_status(summary, event, event->operation);
	if (!event->is_counted)
		return;
	node_of(event->process)->events++;
	if (event->operation == JOURNAL)
		return;
	++*(uint64_t *)map_get(&summary->event_counts,
			       KEY(event->class->label ? event->label->text : event->class->name));
}

static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);

	if (is_last && span_counts_as_call(span) && !span_never_ends(span))
		add_wait(state, thread, thread_end_time(thread));
}

static void free_summary(void *state)
{
	struct summary *summary = state;

	map_free(&summary->event_counts);
	dictionary_free(&summary->waits);
	failing_calls_free(&summary->failures);
}

static int compare_names(const void *one, const void *other)
{
	return strcmp((*(union cell *const *)one)[1].text, (*(union cell *const *)other)[1].text);
}

static void write_events(const struct summary *summary, struct report *report)
{
	static const struct column columns[] = {
		{ "count", "EVENTS", .type = CELL_COUNT },
		{ "name", "NAME", CELL_TEXT, .role = COLUMN_KEY },
		{ 0 },
	};
	struct table *table =
		report_table(report, "events", "Busiest events, a span being two", columns);
	const uint64_t *count;

	MAP_FOR_EACH(count, &summary->event_counts)
		TABLE_ADD(report, table, { *count }, { .text = (const char *)map_key(count) });
	if (table->count)
		qsort(table->rows, table->count, sizeof(void *), compare_names);
	table_sort(report, table);
}

static void write_waits(const struct summary *summary, struct report *report)
{
	static const struct column wait_columns[] = {
		{ "time_ns", "TIME", .type = CELL_DURATION },
		{ "calls", "CALLS", .type = CELL_COUNT },
		{ "call", "CALL", CELL_TEXT, .role = COLUMN_KEY },
		{ "thread", "THREAD", CELL_THREAD, .role = COLUMN_KEY },
		{ "stack", "LONGEST AT", .type = CELL_STACK },
		{ 0 },
	};
	struct table *waits = report_table(report, "waits", "Where threads waited", wait_columns);

	FOR_EACH_VALUE(const struct call_stats, stats, &summary->waits)
		TABLE_ADD(report, waits, { stats->ns }, { stats->count }, { .text = stats->name },
			  { .thread = stats->thread }, { .stack = stats->stack });
	table_sort(report, waits);
}

static void write_summary(void *state, struct report *report)
{
	const struct analysis *analysis = report->analysis;
	size_t processes = process_tree_write(report);
	uint64_t ns = analysis->last_time - analysis->first_time;

	write_events(state, report);
	write_waits(state, report);
	failing_calls_write(&((struct summary *)state)->failures, report);
	recordings_write(report);
	report_total(report, "events", analysis->event_count);
	report_total(report, "processes", processes);
	report_total(report, "duration_ns", ns);
	report->headline =
		report_format(report, "%s from %s, over %s.",
			      report_count(report, analysis->event_count, "event", "events"),
			      report_count(report, processes, "process", "processes"),
			      report_duration(report, ns));
}

static const struct analyzer analyzer = {
	.size = sizeof(struct summary),
	.classify = classify,
	.event = on_event,
	.unfinished = on_unfinished,
	.process_start = start_process,
	.free = free_summary,
};

const struct report_kind summary_report = {
	.name = "summary",
	.analyzer = &analyzer,
	.write = write_summary,
	.top = 6,
	.frames = 2,
	.takes_any_events = true,
	.if_attached = "the times and counts start then",
};
