/* report growth: by how much the memory of each stack changed, and whether it goes on growing. */
#include <sys/param.h>

#include "tools/analysis/analyzers/growth.h"
#include "tools/common/units.h"

/* Less than this is no reason for a note. */
#define NOTABLE_BYTES (1 << 20)

static const char *const trend_names[] = {
	[TREND_STEADY] = "steady", [TREND_REPLACING] = "replacing", [TREND_FELL] = "fell",
	[TREND_STEP] = "step",	   [TREND_GROWING] = "growing",
};

/* What the stacks with the same source lines hold, in all the processes that count. */
struct row {
	const struct stack *stack;
	enum memory_type type;
	struct amount change;
	uint64_t late_bytes;
	uint64_t held_bytes;
	uint64_t stack_count;
	enum trend trend;
	const struct process *process; /* in which it holds most */
	uint64_t most_held;
};

struct answer {
	struct report *report;
	int64_t begin;
	int64_t end;
	const struct process_growth **counted;
	size_t count;
	const struct process_growth *largest_left_out;
	size_t left_out;
	bool lacks_older; /* some blocks are older than the trace */
	uint64_t unmatched_late;
	struct dictionary rows;
	/* Sums wrap around, as a damaged trace may have any size. */
	struct amount change;
	uint64_t heap_bytes;
	uint64_t late_bytes;
	uint64_t growing_bytes;
	uint64_t replaced_bytes;
	bool knows_mappings;
	bool has_resident;
	uint64_t resident_bytes;
	uint64_t unexplained_bytes;
};

static const char *signed_size(struct report *report, uint64_t bytes)
{
	bool is_less = (int64_t)bytes < 0;

	return report_format(report, "%s%s",
			     is_less ? "-" :
			     bytes   ? "+" :
				       "",
			     format_size(is_less ? -bytes : bytes).text);
}

static const char *time_text(struct report *report, int64_t time)
{
	return report_duration(report, MAX(time, report->analysis->trace_start) -
					       (uint64_t)report->analysis->trace_start);
}

static const struct process_growth *growth_in_range(const struct process *process)
{
	const struct process_growth *growth = process->slots[PROCESS_GROWTH];

	return growth && growth->is_selected && process->end_time >= growth->begin &&
			       !process->has_execed ?
		       growth :
		       NULL;
}

/* A process that came and went has given its memory back. */
static void choose_processes(struct answer *answer)
{
	const struct dictionary *processes = &answer->report->analysis->processes;

	answer->begin = INT64_MAX;
	answer->end = INT64_MIN;
	answer->counted = arena_alloc(&answer->report->arena, processes->count * sizeof(void *));
	FOR_EACH_VALUE(const struct process, process, processes) {
		if (growth_in_range(process)) {
			answer->begin = MIN(answer->begin, growth_in_range(process)->begin);
			answer->end = MAX(answer->end, process->end_time);
		}
	}
	FOR_EACH_VALUE(const struct process, process, processes) {
		const struct process_growth *growth = growth_in_range(process);
		uint64_t ns = (uint64_t)answer->end - (uint64_t)answer->begin;

		if (!growth)
			continue;
		if (growth->extent.ns >= ns / 2 ||
		    (uint64_t)answer->end - (uint64_t)process->end_time <= ns / 32) {
			answer->counted[answer->count++] = growth;
		} else if (!answer->left_out++ ||
			   growth->traced > answer->largest_left_out->traced) {
			answer->largest_left_out = growth;
		}
	}
}

static void add_holding(struct answer *answer, struct same_lines *lines,
			const struct process *process, const struct holding *holding)
{
	const struct stack *stack = same_lines_first(lines, holding->stack);
	struct row *row = DICTIONARY_GET(&answer->rows, struct row, KEY(stack), holding->type);
	const struct course *course = &holding->course;
	struct amount change = { course->whole.bytes, course->whole.blocks };

	row->stack = stack;
	row->type = holding->type;
	amount_add(&row->change, change);
	row->late_bytes += course->late.bytes;
	row->held_bytes += holding->held.bytes;
	row->stack_count = MAX(row->stack_count, holding->stack_count);
	row->trend = MAX(row->trend, course->trend);
	if (!row->process || holding->held.bytes > row->most_held) {
		row->process = process;
		row->most_held = holding->held.bytes;
	}
	amount_add(&answer->change, change);
	answer->heap_bytes += holding->type == MEMORY_HEAP ? change.bytes : 0;
	answer->late_bytes += course->late.bytes;
	answer->growing_bytes += course->trend == TREND_GROWING ? change.bytes : 0;
	answer->replaced_bytes += holding->replaced_bytes;
}

/* What is level has a row only if it was in use: a steady cache, and not each idle block. */
static void make_rows(struct answer *answer)
{
	struct same_lines lines = { 0 };

	for (size_t i = 0; i < answer->count; i++) {
		const struct process_growth *growth = answer->counted[i];

		answer->lacks_older |= growth->process->is_attached || growth->has_released_older;
		answer->unmatched_late += growth->unmatched_late;
		for (size_t j = 0; j < growth->count; j++) {
			const struct holding *holding = growth->holdings[j];

			if (holding->stack_count &&
			    (holding->course.whole.bytes || holding->course.whole.blocks ||
			     (holding->held.blocks && holding->has_grown)))
				add_holding(answer, &lines, growth->process, holding);
		}
	}
	same_lines_free(&lines);
}

static int compare_rows(const void *left, const void *right, void *by_late)
{
	const struct row *one = *(struct row *const *)left, *other = *(struct row *const *)right;

	if (*(bool *)by_late && one->late_bytes != other->late_bytes)
		return (int64_t)one->late_bytes > (int64_t)other->late_bytes ? -1 : 1;
	if ((one->trend == TREND_GROWING) != (other->trend == TREND_GROWING))
		return one->trend == TREND_GROWING ? -1 : 1;
	if (one->change.bytes != other->change.bytes)
		return (int64_t)one->change.bytes > (int64_t)other->change.bytes ? -1 : 1;
	if (one->held_bytes != other->held_bytes)
		return one->held_bytes > other->held_bytes ? -1 : 1;
	return dictionary_index(one) < dictionary_index(other) ? -1 : 1;
}

static void write_rows(struct answer *answer)
{
	enum { STACKS = 7, PROCESS };
	static const struct column all_columns[] = {
		{ "bytes", "GROWTH", .type = CELL_SIGNED_BYTES },
		{ "late_bytes", "LATER HALF", .type = CELL_SIGNED_BYTES },
		{ "blocks", "BLOCKS", .type = CELL_SIGNED_COUNT },
		{ "held_bytes", "HELD", .type = CELL_BYTES },
		{ "trend", "TREND", .type = CELL_TEXT },
		{ "kind", "KIND", CELL_TEXT, .role = COLUMN_KEY },
		{ "type", NULL, CELL_TEXT, .role = COLUMN_KEY },
		[STACKS] = { "stacks", NULL, CELL_COUNT, .role = COLUMN_DETAIL },
		[PROCESS] = { "process", NULL, .type = CELL_PROCESS },
		{ "stack", "ALLOCATED AT", CELL_STACK, .role = COLUMN_KEY },
		{ 0 },
	};
	struct report *report = answer->report;
	size_t count = answer->rows.count;
	struct column *columns = arena_copy(&report->arena, all_columns, sizeof(all_columns));
	struct table *table = report_table(report, "growth", NULL, columns);
	const struct row **rows =
		arena_copy(&report->arena, answer->rows.values, count * sizeof(void *));

	qsort_r(rows, count, sizeof(void *), compare_rows, &answer->lacks_older);
	for (size_t i = 0; i < count; i++) {
		const struct row *row = rows[i];

		TABLE_ADD(report, table, { row->change.bytes }, { row->late_bytes },
			  { row->change.blocks }, { row->held_bytes },
			  { .text = trend_names[row->trend] },
			  { .text = row->type == MEMORY_HEAP ? "heap" : "mmap" },
			  { .text = memory_type_name(row->type) }, { row->stack_count },
			  { .process = row->process }, { .stack = row->stack });
		if (row->stack_count > 1 && i < report->analysis->top)
			columns[STACKS].title = "STACKS";
		if (row->process != rows[0]->process)
			columns[PROCESS].title = "MOST IN";
	}
	table->shown = MIN(count, report->analysis->top);
}

static void write_resident(struct answer *answer)
{
	static const struct column columns[] = {
		{ "bytes", "GROWTH", .type = CELL_SIGNED_BYTES },
		{ "late_bytes", "LATER HALF", .type = CELL_SIGNED_BYTES },
		{ "unexplained_bytes", "UNEXPLAINED", .type = CELL_SIGNED_BYTES },
		{ "begin_bytes", "FROM", .type = CELL_BYTES },
		{ "end_bytes", "TO", .type = CELL_BYTES },
		{ "trend", "TREND", .type = CELL_TEXT },
		{ "shared_bytes", "FILES AND SHARED", .type = CELL_SIGNED_BYTES },
		{ "process", "PROCESS", CELL_PROCESS, .role = COLUMN_KEY },
		{ 0 },
	};
	struct report *report = answer->report;
	struct table *table = report_table(report, "resident", "Resident size", columns);

	for (size_t i = 0; i < answer->count; i++) {
		const struct process_growth *growth = answer->counted[i];
		const struct resident_size *first = &growth->first_resident;
		const struct resident_size *last = &growth->last_resident;
		uint64_t bytes = last->own - first->own;
		uint64_t unexplained =
			bytes - (last->traced - first->traced - growth->replaced_bytes);

		if (growth->resident_count < 2)
			continue;
		TABLE_ADD(report, table, { bytes }, { .change = growth->resident.late.bytes },
			  { unexplained }, { first->own }, { last->own },
			  { .text = trend_names[growth->resident.trend] },
			  { last->other - first->other }, { .process = growth->process });
		answer->has_resident = true;
		answer->resident_bytes += bytes;
		answer->unexplained_bytes += unexplained;
	}
	table->is_unknown = !answer->has_resident;
	table_sort(report, table);
}

static bool has_cleaned_up(const struct process_growth *growth)
{
	return growth->traced < growth->peak / 2;
}

/* What a process freed as it exited may have been growing until then. */
static void allow_for_cleanup(const struct answer *answer, struct total *growing)
{
	for (size_t i = 0; i < answer->count && !answer->report->analysis->is_cut_at_end; i++) {
		const struct process_growth *growth = answer->counted[i];
		const struct ctf_process_end *end = growth->process->end;

		if (end && end->state >= CTF_EXITED && has_cleaned_up(growth) &&
		    (uint64_t)growth->peak_time - (uint64_t)growth->begin > growth->extent.ns / 2)
			growing->margin += growth->peak - growth->traced;
	}
	growing->may_be_more = growing->margin;
	if (growing->margin)
		growing->remark =
			"a process freed most of its memory before it exited; stop before that, with --end or --duration";
}

static void write_totals(const struct answer *answer)
{
	struct report *report = answer->report;

	report_signed_total(report, "bytes", (int64_t)answer->change.bytes);
	report_signed_total(report, "blocks", (int64_t)answer->change.blocks);
	report_signed_total(report, "heap_bytes", (int64_t)answer->heap_bytes);
	if (answer->knows_mappings)
		report_signed_total(report, "mmap_bytes",
				    (int64_t)(answer->change.bytes - answer->heap_bytes));
	else
		report_unknown_total(report, "mmap_bytes", NO_MAPPINGS);
	report_signed_total(report, "late_bytes", (int64_t)answer->late_bytes);
	report_signed_total(report, "growing_bytes", (int64_t)answer->growing_bytes);
	allow_for_cleanup(answer, &report->totals[report->total_count - 1]);
	report_total(report, "duration_ns",
		     answer->count ? (uint64_t)answer->end - (uint64_t)answer->begin : 0);
	if (answer->has_resident) {
		report_signed_total(report, "resident_bytes", (int64_t)answer->resident_bytes);
		report_signed_total(report, "unexplained_bytes",
				    (int64_t)answer->unexplained_bytes);
	} else {
		report_unknown_total(report, "resident_bytes", "the trace has no resident sizes");
		report_unknown_total(report, "unexplained_bytes",
				     "the trace has no resident sizes");
	}
}

static void write_headline(const struct answer *answer)
{
	struct report *report = answer->report;

	report->headline = report_format(
		report, "From +%s to +%s: heap %s, mappings %s%s%s. %s",
		time_text(report, answer->begin), time_text(report, answer->end),
		signed_size(report, answer->heap_bytes),
		answer->knows_mappings ?
			signed_size(report, answer->change.bytes - answer->heap_bytes) :
			"unknown",
		answer->has_resident ? ", resident size " : "",
		answer->has_resident ? signed_size(report, answer->resident_bytes) : "",
		answer->growing_bytes ? report_format(report, "Stacks that go on growing: %s.",
						      signed_size(report, answer->growing_bytes)) :
					"No stack goes on growing.");
}

static void note_resident(const struct answer *answer)
{
	int64_t unexplained = (int64_t)answer->unexplained_bytes;
	struct report *report = answer->report;

	if (!answer->has_resident)
		report_note(
			report,
			"The trace has no two resident sizes to compare with. They need -e @resident, and a run of more than a few milliseconds.");
	else if (unexplained >= NOTABLE_BYTES && unexplained > (int64_t)answer->resident_bytes / 4)
		report_note(
			report,
			"The stacks do not explain %s of the resident growth. It may be the allocator's overhead or fragmentation, pages of older memory that were first touched, threads' stacks, or calls that bypass libc.",
			format_size(unexplained).text);
	else if (unexplained <= -NOTABLE_BYTES && unexplained < (int64_t)answer->change.bytes / -4)
		report_note(
			report,
			"The stacks grew by %s more than the resident size. Those pages were not touched, or were resident already.",
			format_size(-answer->unexplained_bytes).text);
}

static void note_older(const struct answer *answer)
{
	struct report *report = answer->report;

	if (answer->lacks_older)
		report_note(
			report,
			"Blocks from before the trace are unknown, so a stack that replaces them can seem to grow. The rows are ranked by the later half.");
	if (answer->unmatched_late)
		report_note(
			report,
			"%s freed in the later half, so growth may be overstated there too; record for longer.",
			report_count(report, answer->unmatched_late, "such block was",
				     "such blocks were"));
	if (answer->replaced_bytes)
		report_note(
			report,
			"Left out: %s of new blocks that seem only to have replaced older ones.",
			format_size(answer->replaced_bytes).text);
}

/* A program that frees everything at its exit would seem never to have grown. */
static void note_cleanup(const struct answer *answer)
{
	const struct process_growth *most = NULL;
	struct report *report = answer->report;

	for (size_t i = 0; i < answer->count; i++) {
		const struct process_growth *growth = answer->counted[i];

		if (has_cleaned_up(growth) && (!most || growth->peak > most->peak))
			most = growth;
	}
	if (most && most->peak >= MAX(NOTABLE_BYTES / 16, answer->growing_bytes) &&
	    !report->analysis->is_cut_at_end)
		report_note(
			report,
			"%s[%jd] held %s more at its peak than at the end. To leave out what it freed after that, give --end +%juns with the trace.",
			most->process->name, (intmax_t)most->process->pid,
			format_size(most->peak - most->traced).text,
			(uintmax_t)most->peak_time - (uintmax_t)report->analysis->trace_start);
}

static void note_left_out(const struct answer *answer, const struct mappings *mappings)
{
	const struct process_growth *largest = answer->largest_left_out;
	struct report *report = answer->report;

	if (largest)
		report_note(
			report,
			"Left out: %s that ended early. The largest, %s, held %s at its end; --filter '$pid == %jd' shows it.",
			report_count(report, answer->left_out, "process", "processes"),
			largest->process->name, format_size(largest->traced).text,
			(intmax_t)largest->process->pid);
	if (mappings->reserved_bytes)
		report_note(report, "Left out: %s of addresses that are only reserved.",
			    format_size(mappings->reserved_bytes).text);
}

static void write_growth(void *state, struct report *report)
{
	const struct mappings *mappings = ((const struct growth *)state)->mappings;
	struct answer answer = { report, .knows_mappings = mappings_are_known(mappings, report) };

	choose_processes(&answer);
	make_rows(&answer);
	write_rows(&answer);
	write_resident(&answer);
	write_totals(&answer);
	dictionary_free(&answer.rows);
	/* A process that was given to -p may well allocate nothing for a while. */
	if (!mappings_check(mappings, report) &&
	    !(answer.has_resident && report->shortfall.is_known &&
	      !report->shortfall.unchosen.count))
		return;
	report->has_no_data = !answer.count;
	if (!answer.count) {
		report->headline = "No process with allocations or mappings ran in that range.";
		return;
	}
	write_headline(&answer);
	note_resident(&answer);
	note_older(&answer);
	note_cleanup(&answer);
	note_left_out(&answer, mappings);
}

const struct report_kind growth_report = {
	.name = "growth",
	.analyzer = &growth_analyzer,
	.write = write_growth,
	.patterns = HEAP_PATTERNS "," MAPPING_PATTERNS ",@resident",
	.top = 10,
	.frames = 8,
};
