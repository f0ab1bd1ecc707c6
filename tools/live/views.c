#include "tools/live/views.h"

#include "tools/analysis/analyzers/counters.h"
#include "tools/analysis/analyzers/heap.h"
#include "tools/analysis/reports/kinds.h"
#include "tools/symbols/function.h"
#include "tools/symbols/stack-text.h"
#include "tools/text/format.h"

#define SITE_FRAMES 3

static bool is_call(const char *name)
{
	return strncmp(name, "libc:", strlen("libc:")) == 0 ||
	       strncmp(name, "syscall:", strlen("syscall:")) == 0 ||
	       strncmp(name, "call:", strlen("call:")) == 0;
}

static bool is_no_call(const char *name)
{
	return !is_call(name);
}

/* Functions alone, since source lines would cost each set of traces its own copy of DWARF. */
static const char *name_site(struct report *report, const struct stack *stack)
{
	struct buffer text = { 0 };

	for (size_t i = 0; stack && i < stack->count && i < SITE_FRAMES; i++) {
		buffer_add_text(&text, i ? STACK_SEPARATOR : "");
		buffer_add_text(&text,
				location_function(&report->analysis->symbols, stack->locations[i])
					->short_name);
	}
	return text.size ? format_move_to(&report->arena, &text) : "[no stack]";
}

static void add_site(struct report *report, const struct stack *stack, struct amount held,
		     struct amount allocated)
{
	TABLE_ADD(report, report->tables, { held.bytes }, { held.blocks }, { allocated.blocks },
		  { allocated.bytes }, { .text = name_site(report, stack) }, { .stack = stack });
}

/* The reports on the heap tell of processes that have ended. This adds those that still run. */
static void write_sites(void *state, struct report *report)
{
	static const struct column columns[] = {
		{ "bytes", NULL, CELL_BYTES, .role = COLUMN_PLAIN },
		{ "blocks", NULL, CELL_COUNT, .role = COLUMN_PLAIN },
		{ "allocations", NULL, CELL_COUNT, .role = COLUMN_PLAIN },
		{ "allocated_bytes", NULL, CELL_BYTES, .role = COLUMN_PLAIN },
		{ "site", NULL, CELL_TEXT, .role = COLUMN_KEY },
		{ "stack", NULL, CELL_STACK, .role = COLUMN_PLAIN },
		{ 0 },
	};
	const struct heaps *heaps = state;

	report_table(report, "sites", NULL, columns);
	FOR_EACH_VALUE(const struct process, process, &report->analysis->processes) {
		const struct heap *heap = process->slots[PROCESS_HEAP];

		if (!heap || heap->has_ended)
			continue;
		FOR_EACH_VALUE(const struct site, site, &heap->sites)
			add_site(report, site->stack, site->live, site->allocated);
	}
	FOR_EACH_VALUE(const struct site_total, site, &heaps->totals)
		add_site(report, site->stack, (struct amount){ 0 }, site->allocated);
	table_sort(report, report->tables);
}

static const struct report_kind sites_report = { "memory", &heap_analyzer, .write = write_sites };

/* `report counters` lacks the present level. */
static void write_levels(void *state, struct report *report)
{
	static const struct column columns[] = {
		{ "level", NULL, .type = CELL_REAL },
		{ "updates", NULL, .type = CELL_COUNT },
		{ "min", NULL, CELL_REAL, .role = COLUMN_MINIMUM },
		{ "max", NULL, CELL_REAL, .role = COLUMN_MAXIMUM },
		{ "name", NULL, CELL_TEXT, .role = COLUMN_KEY },
		{ "program", NULL, CELL_TEXT, .role = COLUMN_KEY },
		{ 0 },
	};
	struct table *table = report_table(report, "counters", NULL, columns);
	struct counters *counters = state;

	counters_advance(counters);
	FOR_EACH_VALUE(const struct counter, counter, &counters->all)
		TABLE_ADD(report, table, real_cell(counter->current), { counter->updates },
			  real_cell(counter->min), real_cell(counter->max),
			  { .text = counter->label->text }, { .text = counter->program });
}

static const struct report_kind levels_report = { "counters", &counter_analyzer,
						  .write = write_levels };

/* clang-format off */
#define SUM(...) { __VA_ARGS__, .is_level = false }
#define LEVEL(...) { __VA_ARGS__, .is_level = true }

const struct view views[VIEW_COUNT] = {
	{
		"spans", &latency_report, "spans", is_no_call,
		{ { "name", "name", "SPAN" } },
		{ SUM("total_ns", "TIME", CELL_DURATION), SUM("count", "COUNT", CELL_COUNT) },
		"span_duration_seconds", "How long the spans took.",
		{ { "slowest", "name", "duration_ns", "at the longest, which began here", true } },
		"No span has ended. They come from TRACEPOINT_SPAN, TRACEPOINT_BEGIN and --function.",
	},
	{
		"calls", &latency_report, "spans", is_call,
		{ { "name", "name", "CALL" } },
		{ SUM("total_ns", "TIME", CELL_DURATION), SUM("count", "COUNT", CELL_COUNT) },
		"call_duration_seconds", "How long the calls of libc, libraries and the kernel took.",
		{ { "slowest", "name", "duration_ns", "at the longest, which began here", true } },
		"No call has returned. They come from libc calls that may block, @syscalls and --call.",
	},
	{
		"functions", &cpu_report, "functions", NULL,
		{ { "short_name", "function", "FUNCTION" }, { "module_name", "module", "MODULE" } },
		{
			SUM("self_ns", "SELF", CELL_DURATION, "function_cpu_seconds_total",
			    "Processor time in the function itself."),
			SUM("samples", "SAMPLES", CELL_COUNT),
			SUM("total_ns", "TOTAL", CELL_DURATION, "function_inclusive_cpu_seconds_total",
			    "Processor time in the function and in what it called."),
		},
		.stacks = { { "stacks", NULL, "time_ns", .caption = "of processor time" } },
		"No processor time has been sampled. That needs the events @cpu.",
	},
	{
		"files", &files_report, "files", NULL,
		{ { "path", "path", "PATH" } },
		{
			SUM("time_ns", "TIME", CELL_DURATION, "file_seconds_total",
			    "Time in calls on the file."),
			SUM("calls", "CALLS", CELL_COUNT, "file_calls_total", "Calls on the file."),
			SUM("opens", "OPENS", CELL_COUNT, "file_opens_total",
			    "How often the file was opened."),
			SUM("failures", "FAILED", CELL_COUNT, "file_failures_total",
			    "Calls on the file that failed."),
			SUM("read_bytes", "READ", CELL_BYTES, "file_read_bytes_total",
			    "Bytes read from the file."),
			SUM("written_bytes", "WRITTEN", CELL_BYTES, "file_written_bytes_total",
			    "Bytes written to the file."),
		},
		.stacks = { { "files", "path", "time_ns", .caption = "in all, and the first call was here" } },
		"No call on a file has been seen. That needs the events @files.",
	},
	{
		"peers", &net_report, "peers", NULL,
		{ { "name", "peer", "PEER" } },
		{
			SUM("time_ns", "TIME", CELL_DURATION, "peer_seconds_total",
			    "Time in calls on the peer's sockets."),
			SUM("calls", "CALLS", CELL_COUNT, "peer_calls_total",
			    "Calls on the peer's sockets."),
			SUM("connections", "CONNS", CELL_COUNT, "peer_connections_total",
			    "Connections to or from the peer."),
			SUM("failures", "FAILED", CELL_COUNT, "peer_failures_total",
			    "Calls on the peer's sockets that failed."),
			SUM("received_bytes", "RECEIVED", CELL_BYTES, "peer_received_bytes_total",
			    "Bytes received from the peer."),
			SUM("sent_bytes", "SENT", CELL_BYTES, "peer_sent_bytes_total",
			    "Bytes sent to the peer."),
		},
		.stacks = { { "peers", "name", "time_ns", .caption = "in all, and the first call was here" } },
		"No call on a socket has been seen. That needs the events @net and @files.",
	},
	{
		"locks", &locks_report, "locks", NULL,
		{ { "lock", "lock", "LOCK" }, { "process", "program", "PROGRAM" } },
		{
			SUM("waited_ns", "WAITED", CELL_DURATION, "lock_wait_seconds_total",
			    "Time for which threads waited for the lock."),
			SUM("acquisitions", "TAKEN", CELL_COUNT, "lock_acquisitions_total",
			    "How often the lock was taken."),
			SUM("waits", "WAITS", CELL_COUNT, "lock_waits_total",
			    "How often a thread had to wait for the lock."),
			SUM("held_ns", "HELD", CELL_DURATION, "lock_held_seconds_total",
			    "Time for which the lock was held."),
		},
		.stacks = { { "holders", "lock", "caused_ns", .caption = "of waits for a holder that took it here" },
			    { "waiters", "lock", "waited_ns", .caption = "of waits here" } },
		"No lock has been taken. That needs the events @locks.",
	},
	{
		"heap", &sites_report, "sites", NULL,
		{ { "site", "site", "ALLOCATED AT" } },
		{
			LEVEL("bytes", "HELD", CELL_BYTES, "heap_bytes",
			      "Bytes that were allocated since the start, and are still held."),
			SUM("allocations", "ALLOCS", CELL_COUNT, "heap_allocations_total",
			    "Blocks that were allocated."),
			SUM("allocated_bytes", "BYTES", CELL_BYTES, "heap_allocated_bytes_total",
			    "Bytes that were allocated."),
			LEVEL("blocks", "BLOCKS", CELL_COUNT, "heap_blocks",
			      "Blocks that were allocated since the start, and are still held."),
		},
		.stacks = { { "sites", "site", "bytes", .caption = "are held" } },
		"No allocation has been seen or sampled. That needs the events @memory.",
	},
	{
		"counters", &levels_report, "counters", NULL,
		{ { "name", "name", "COUNTER" }, { "program", "program", "PROGRAM" } },
		{
			LEVEL("level", "LEVEL", CELL_REAL, "level",
			     "A TRACEPOINT_COUNTER, added up over the processes that still run."),
			SUM("updates", "UPDATES", CELL_COUNT, "level_updates_total",
			    "How often a TRACEPOINT_COUNTER was set."),
			LEVEL("min", "MIN", CELL_REAL),
			LEVEL("max", "MAX", CELL_REAL),
		},
		.if_empty = "No counter has been set. They come from TRACEPOINT_COUNTER.",
	},
};
/* clang-format on */

const struct view *view_named(const char *name)
{
	for (size_t i = 0; i < VIEW_COUNT; i++) {
		if (strcasecmp(name, views[i].name) == 0)
			return &views[i];
	}
	return NULL;
}
