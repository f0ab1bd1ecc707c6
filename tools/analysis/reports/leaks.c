/* report leaks: the blocks that were never freed. */
#include "tools/analysis/analyzers/heap-owners.h"
#include "tools/common/units.h"

static const struct column one_process_columns[] = {
	{ "bytes", "LEAKED", CELL_BYTES },
	{ "blocks", "BLOCKS", CELL_COUNT },
	{ "processes", NULL, CELL_COUNT, COLUMN_MAXIMUM },
	{ "process", NULL, CELL_PROCESS },
	{ "stack", "ALLOCATED AT", CELL_STACK, COLUMN_KEY },
	{ 0 },
};

static const struct column columns[] = {
	{ "bytes", "LEAKED", CELL_BYTES },
	{ "blocks", "BLOCKS", CELL_COUNT },
	{ "processes", "PROCESSES", CELL_COUNT, COLUMN_MAXIMUM },
	{ "process", "FIRST IN", CELL_PROCESS },
	{ "stack", "ALLOCATED AT", CELL_STACK, COLUMN_KEY },
	{ 0 },
};

static struct amount sum_of(const struct table *table)
{
	struct amount sum = { 0 };

	for (size_t i = 0; i < table->count; i++) {
		sum.bytes += table->rows[i][0].number;
		sum.blocks += table->rows[i][1].number;
	}
	return sum;
}

static const char *describe(struct report *report, struct amount amount)
{
	return report_format(report, "%s in %s", format_size(amount.bytes).text,
			     report_count(report, amount.blocks, "block", "blocks"));
}

/* Returns what counts as leaked only because its owner is unknown. */
static struct amount add_rows(const struct heaps *heaps, struct report *report, struct table *leaks,
			      struct table *runtime)
{
	struct amount doubtful = { 0 };
	struct heap_owners owners;

	heap_owners_start(&owners, heaps);
	FOR_EACH_VALUE(const struct leak, leak, &heaps->leaks) {
		enum heap_owner owner = heap_owner_of(&owners, leak);

		TABLE_ADD(report, owner == OWNER_RUNTIME ? runtime : leaks, { leak->amount.bytes },
			  { leak->amount.blocks }, { leak->processes },
			  { .process = leak->first_in }, { .stack = leak->stack });
		if (owner == OWNER_UNKNOWN) {
			doubtful.bytes += leak->amount.bytes;
			doubtful.blocks += leak->amount.blocks;
		}
	}
	heap_owners_free(&owners);
	return doubtful;
}

static void write_leaks(void *state, struct report *report)
{
	const struct heaps *heaps = state;
	bool is_alone = report->analysis->processes.count == 1;
	struct table *leaks =
		report_table(report, "leaks", NULL, is_alone ? one_process_columns : columns);
	struct table *runtime = report_table(report, "runtime", NULL, columns);
	struct amount doubtful = add_rows(heaps, report, leaks, runtime);
	struct amount leaked, kept;

	table_sort(report, leaks);
	table_sort(report, runtime);
	runtime->is_json_only = true;
	leaked = sum_of(leaks);
	kept = sum_of(runtime);
	report_total(report, "bytes", leaked.bytes);
	report_total(report, "blocks", leaked.blocks);
	report_total(report, "runtime_bytes", kept.bytes);
	report_total(report, "runtime_blocks", kept.blocks);
	if (!heap_check(heaps, report))
		return;
	report->headline = leaked.blocks ? report_format(report, "Never freed: %s.",
							 describe(report, leaked)) :
					   "Nothing leaked.";
	if (doubtful.blocks)
		report_note(
			report,
			"Of that, %s may be what libc keeps for itself. To tell, record with a larger --stack-depth, or give --symbols a directory with the libc and the loader that ran.",
			describe(report, doubtful));
	if (kept.blocks)
		report_note(
			report,
			"Left out: %s that the C and C++ libraries keep, such as stdio's buffers.",
			describe(report, kept));
	if (heaps->dropped_by_exec.blocks)
		report_note(report, "Left out: %s in use at an exec.",
			    describe(report, heaps->dropped_by_exec));
}

const struct report_kind leaks_report = {
	.name = "leaks",
	.analyzer = &heap_analyzer,
	.write = write_leaks,
	.patterns = HEAP_PATTERNS,
	.top = 10,
	.frames = 8,
	.if_attached =
		"blocks from before are unknown, and a block that is listed may yet be freed",
};
