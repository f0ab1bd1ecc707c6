/* report leaks: the blocks that were never freed, and which of them are lost. */
#include "tools/analysis/analyzers/heap-owners.h"
#include "tools/analysis/reports/suppressed.h"
#include "tools/common/units.h"

#define MAX_SCAN_NOTES 3

enum { BYTES, BLOCKS, KIND, PROCESSES, PROCESS, STACK, COLUMN_COUNT };

static const struct column all_columns[COLUMN_COUNT + 1] = {
	[BYTES] = { "bytes", "LEAKED", .type = CELL_BYTES },
	[BLOCKS] = { "blocks", "BLOCKS", .type = CELL_COUNT },
	[KIND] = { "kind", "KIND", CELL_TEXT, .role = COLUMN_KEY },
	[PROCESSES] = { "processes", "PROCESSES", CELL_COUNT, .role = COLUMN_MAXIMUM },
	[PROCESS] = { "process", "FIRST IN", .type = CELL_PROCESS },
	[STACK] = { "stack", "ALLOCATED AT", CELL_STACK, .role = COLUMN_KEY },
};

struct sums {
	struct amount by_kind[BLOCK_KIND_COUNT];
	struct amount leaked; /* of all kinds */
	struct amount lost; /* directly or not */
	struct amount runtime;
	struct amount runtime_lost;
	struct amount doubtful; /* it counts as leaked only because its owner is unknown */
	struct suppressed suppressed;
	bool has_unscanned; /* perhaps only the runtime's */
	bool has_scan;
	bool is_sampled;
};

static const char *describe(struct report *report, struct amount amount)
{
	return report_format(report, "%s in %s", format_size(amount.bytes).text,
			     report_count(report, amount.blocks, "block", "blocks"));
}

static void add_up_scans(const struct analysis *analysis, struct sums *sums)
{
	sums->is_sampled = analysis->facts.has_sampled_heap;
	FOR_EACH_VALUE(const struct process, process, &analysis->processes) {
		const struct heap *heap = process->slots[PROCESS_HEAP];

		if (!heap)
			continue;
		sums->has_scan |= heap->scan && heap->scan->heap_count;
		sums->has_unscanned |= heap->has_unscanned;
	}
}

static const struct column *choose_columns(struct report *report, const struct sums *sums)
{
	struct column *columns = arena_copy(&report->arena, all_columns, sizeof(all_columns));

	if (report->analysis->processes.count == 1)
		columns[PROCESSES].title = columns[PROCESS].title = NULL;
	if (!sums->has_scan)
		columns[KIND] = (struct column){ "kind", NULL, CELL_TEXT, .role = COLUMN_DETAIL };
	return columns;
}

static void add_rows(const struct heaps *heaps, struct report *report, struct table *leaks,
		     struct table *runtime, struct sums *sums)
{
	struct heap_owners owners;

	heap_owners_start(&owners, heaps);
	FOR_EACH_VALUE(const struct leak, leak, &heaps->leaks) {
		enum heap_owner owner = heap_owner_of(&owners, leak);

		if (owner != OWNER_RUNTIME && suppressed_take(&sums->suppressed, leak))
			continue;
		TABLE_ADD(report, owner == OWNER_RUNTIME ? runtime : leaks, { leak->amount.bytes },
			  { leak->amount.blocks }, { .text = block_kind_name(leak->kind) },
			  { leak->processes }, { .process = leak->first_in },
			  { .stack = leak->stack });
		amount_add(owner == OWNER_RUNTIME ? &sums->runtime : &sums->leaked, leak->amount);
		if (owner != OWNER_RUNTIME)
			amount_add(&sums->by_kind[leak->kind], leak->amount);
		if (block_kind_is_lost(leak->kind))
			amount_add(owner == OWNER_RUNTIME ? &sums->runtime_lost : &sums->lost,
				   leak->amount);
		if (owner == OWNER_UNKNOWN && leak->kind != BLOCK_REACHABLE &&
		    !report->analysis->has_lttng_events)
			amount_add(&sums->doubtful, leak->amount);
	}
	heap_owners_free(&owners);
	table_sort(report, leaks);
	table_sort(report, runtime);
}

static bool has_unscanned_blocks(const struct sums *sums)
{
	return sums->by_kind[BLOCK_UNKNOWN].blocks && sums->has_unscanned;
}

static int rank_of_kind(const union cell *row)
{
	enum block_kind kind = 0;

	while (kind < BLOCK_KIND_COUNT && row[KIND].text != block_kind_name(kind))
		kind++;
	return kind < BLOCK_KIND_COUNT ? (int)kind : BLOCK_UNKNOWN;
}

/* JSON has the largest first, and people want the worst. */
static void show_by_kind(struct report *report, struct table *leaks, const struct sums *sums)
{
	struct table *shown = report_table(report, "lost", NULL, leaks->columns);
	size_t top = report->analysis->top;
	enum block_kind last = top == SIZE_MAX		  ? BLOCK_REACHABLE :
			       has_unscanned_blocks(sums) ? BLOCK_UNKNOWN :
							    BLOCK_POSSIBLE;

	leaks->is_json_only = shown->is_text_only = true;
	shown->rank_of = rank_of_kind;
	for (enum block_kind kind = 0; kind <= last; kind++) {
		for (size_t i = 0; i < leaks->count; i++) {
			if (leaks->rows[i][KIND].text == block_kind_name(kind))
				table_add(report, shown, leaks->rows[i]);
		}
	}
	shown->shown = shown->count < top ? shown->count : top;
}

static bool may_hide_lost_blocks(const struct sums *sums)
{
	return sums->is_sampled || has_unscanned_blocks(sums);
}

static void add_scanned_total(struct report *report, const struct sums *sums, const char *key,
			      uint64_t number)
{
	struct total *total = report_total(report, key, number);

	if (!may_hide_lost_blocks(sums) || (number && !has_unscanned_blocks(sums)))
		return;
	total->number = number ?: UNKNOWN_FIGURE;
	total->may_be_more = true;
	total->remark = !report->analysis->facts.was_scan_asked ?
				"no process was scanned; record with --scan" :
			sums->is_sampled ? "only a sample of the blocks was recorded" :
					   "some blocks were not scanned";
}

static void add_totals(struct report *report, const struct sums *sums)
{
	const struct amount *by_kind = sums->by_kind;

	report_total(report, "bytes", sums->leaked.bytes);
	report_total(report, "blocks", sums->leaked.blocks);
	report_total(report, "runtime_bytes", sums->runtime.bytes);
	report_total(report, "runtime_blocks", sums->runtime.blocks);
	add_scanned_total(report, sums, "lost_bytes", sums->lost.bytes);
	add_scanned_total(report, sums, "lost_blocks", sums->lost.blocks);
	add_scanned_total(report, sums, "possible_bytes", by_kind[BLOCK_POSSIBLE].bytes);
	add_scanned_total(report, sums, "possible_blocks", by_kind[BLOCK_POSSIBLE].blocks);
	add_scanned_total(report, sums, "reachable_bytes", by_kind[BLOCK_REACHABLE].bytes);
	add_scanned_total(report, sums, "reachable_blocks", by_kind[BLOCK_REACHABLE].blocks);
	report_total(report, "unknown_bytes", by_kind[BLOCK_UNKNOWN].bytes);
	report_total(report, "unknown_blocks", by_kind[BLOCK_UNKNOWN].blocks);
}

static const char *headline_of(struct report *report, const struct sums *sums)
{
	if (!sums->leaked.blocks)
		return sums->is_sampled ? "No sampled block leaked." : "Nothing leaked.";
	if (!sums->has_scan)
		return report_format(report, "Never freed: %s.", describe(report, sums->leaked));
	if (!sums->lost.blocks)
		return may_hide_lost_blocks(sums) ? "Nothing is known to be lost." :
						    "Nothing is lost.";
	if (!sums->by_kind[BLOCK_INDIRECT].blocks)
		return report_format(report, "Lost: %s.", describe(report, sums->lost));
	return report_format(report, "Lost: %s, of which %s indirectly.",
			     describe(report, sums->lost),
			     describe(report, sums->by_kind[BLOCK_INDIRECT]));
}

/* Returns what the user should know of the process's scan, to follow its name; or "". */
static const char *scan_remark(struct report *report, const struct heap *heap, bool was_asked)
{
	const struct ctf_process_end *end = heap->process->end;

	if (heap->scan && (*heap->scan->note || !heap->has_unscanned))
		return heap->scan->note;
	if (!heap->has_unscanned || !was_asked)
		return "";
	if (heap->scan)
		return "has blocks outside glibc's heap, which cannot be scanned";
	if (end && end->scan)
		return "was scanned only after the end of the time range";
	if (end && end->state == CTF_KILLED)
		return report_format(
			report,
			"was ended by signal %d before it could be scanned; let it exit, or end the recording with --duration",
			end->number);
	return "was not scanned, as happens if it exits by a direct system call, has no descriptor left, or has a seccomp filter or a network namespace of its own";
}

static void note_scans(struct report *report, const struct sums *sums)
{
	bool was_asked = report->analysis->facts.was_scan_asked;
	size_t count = 0;

	FOR_EACH_VALUE(const struct process, process, &report->analysis->processes) {
		const struct heap *heap = process->slots[PROCESS_HEAP];
		const char *remark =
			heap && heap->live.blocks ? scan_remark(report, heap, was_asked) : "";

		if (*remark && count++ < MAX_SCAN_NOTES)
			report_note(report, "%s[%jd] %.300s.", process->name,
				    (intmax_t)process->pid, remark);
	}
	if (count > MAX_SCAN_NOTES)
		report_note(report, "%s not scanned either, or only in part.",
			    report_count(report, count - MAX_SCAN_NOTES, "more process was",
					 "more processes were"));
	if (!was_asked && sums->leaked.blocks && !report->analysis->has_lttng_events)
		report_note(
			report,
			"To tell which of that is lost and which is still reachable, record with --scan.");
}

static void note_amount(struct report *report, const char *before, struct amount amount,
			const char *after)
{
	if (amount.blocks)
		report_note(report, "%s%s%s", before, describe(report, amount), after);
}

static void add_notes(const struct heaps *heaps, struct report *report, const struct sums *sums)
{
	note_amount(report, "Possibly lost: ", sums->by_kind[BLOCK_POSSIBLE],
		    ", reached only by pointers into the middle of a block.");
	if (sums->has_scan)
		note_amount(report, "Unknown: ", sums->by_kind[BLOCK_UNKNOWN],
			    sums->has_unscanned ? " that no scan has seen." :
						  " allocated after the scan.");
	note_amount(report, "Still reachable: ", sums->by_kind[BLOCK_REACHABLE],
		    report->analysis->top == SIZE_MAX ? "." : "; --top 0 lists them.");
	note_amount(
		report, "Of that, ", sums->doubtful,
		" may be what libc keeps for itself. To tell, record with a larger --stack-depth, or give --symbols a directory with the libc and the loader that ran.");
	note_scans(report, sums);
	note_amount(report, "Left out: ", sums->suppressed.sum, " that --suppress matched.");
	note_amount(report, "Left out: ", sums->runtime,
		    " that the C and C++ libraries keep, such as stdio's buffers.");
	note_amount(report, "Of that, ", sums->runtime_lost,
		    " is lost by those libraries themselves; --json has the stacks.");
	note_amount(report, "Left out: ", heaps->dropped_by_exec, " in use at an exec.");
}

static void write_leaks(void *state, struct report *report)
{
	const struct heaps *heaps = state;
	struct table *leaks, *runtime;
	struct sums sums = { .suppressed = suppressed_start(report, heaps) };

	add_up_scans(report->analysis, &sums);
	leaks = report_table(report, "leaks", NULL, choose_columns(report, &sums));
	runtime = report_table(report, "runtime", NULL, leaks->columns);
	runtime->is_json_only = true;
	add_rows(heaps, report, leaks, runtime, &sums);
	show_by_kind(report, leaks, &sums);
	add_totals(report, &sums);
	suppressed_finish(&sums.suppressed, report);
	if (!heap_check(heaps, report))
		return;
	report->headline = headline_of(report, &sums);
	add_notes(heaps, report, &sums);
}

const struct report_kind leaks_report = {
	.name = "leaks",
	.analyzer = &heap_analyzer,
	.write = write_leaks,
	.patterns = HEAP_PATTERNS,
	.top = 10,
	.frames = 8,
	.if_attached = "blocks from before are unknown, and one that is not lost may yet be freed",
};
