/* report memory: the peak, who held it, and who allocates most often. */
#include "tools/analysis/analyzers/heap.h"
#include "tools/common/units.h"

static void write_peak(const struct heap *heap, struct report *report)
{
	static const struct column columns[] = {
		{ "bytes", "HELD", CELL_BYTES },
		{ "blocks", "BLOCKS", CELL_COUNT },
		{ "stack", "ALLOCATED AT", CELL_STACK, COLUMN_KEY },
		{ 0 },
	};
	struct table *table = report_table(report, "peak", "Held at the peak", columns);

	for (size_t i = 0; heap && i < heap->sites.count; i++) {
		const struct site *site = heap->sites.values[i];

		if (site->at_peak.blocks)
			TABLE_ADD(report, table, { site->at_peak.bytes }, { site->at_peak.blocks },
				  { .stack = site->stack });
	}
	table_sort(report, table);
	report_total(report, "peak_bytes", heap ? heap->peak.bytes : 0);
	report_total(report, "peak_blocks", heap ? heap->peak.blocks : 0);
}

static struct amount write_sites(const struct heaps *heaps, struct report *report)
{
	static const struct column columns[] = {
		{ "allocations", "CALLS", CELL_COUNT },
		{ "bytes", "BYTES", CELL_BYTES },
		{ "stack", "ALLOCATED AT", CELL_STACK, COLUMN_KEY },
		{ 0 },
	};
	struct table *table = report_table(report, "sites", "Busiest allocation sites", columns);
	struct amount sum = { 0 };

	FOR_EACH_VALUE(const struct site_total, site, &heaps->totals) {
		sum.bytes += site->allocated.bytes;
		sum.blocks += site->allocated.blocks;
		if (site->allocated.blocks)
			TABLE_ADD(report, table, { site->allocated.blocks },
				  { site->allocated.bytes }, { .stack = site->stack });
	}
	table_sort(report, table);
	report_total(report, "allocations", sum.blocks);
	report_total(report, "allocated_bytes", sum.bytes);
	return sum;
}

static void write_processes(struct report *report)
{
	static const struct column columns[] = {
		{ "peak_bytes", "PEAK", CELL_BYTES, COLUMN_MAXIMUM },
		{ "peak_time_ns", "AT", CELL_TIME },
		{ "allocations", "CALLS", CELL_COUNT },
		{ "bytes", "BYTES", CELL_BYTES },
		{ "process", "PROCESS", CELL_PROCESS, COLUMN_KEY },
		{ 0 },
	};
	struct table *table = report_table(report, "processes", "Each process's peak", columns);

	FOR_EACH_VALUE(const struct process, process, &report->analysis->processes) {
		const struct heap *heap = process->slots[PROCESS_HEAP];

		if (heap && heap->peak.bytes)
			TABLE_ADD(report, table, { heap->peak.bytes }, { heap->peak_time },
				  { heap->allocated.blocks }, { heap->allocated.bytes },
				  { .process = process });
	}
	table_sort(report, table);
	table->is_json_only = table->count == 1;
}

static void write_memory(void *state, struct report *report)
{
	const struct heaps *heaps = state;
	const struct heap *heap = heaps->peak_heap;
	struct amount sum;

	write_peak(heap, report);
	sum = write_sites(heaps, report);
	write_processes(report);
	if (!heap_check(heaps, report) || !heap)
		return;
	report->headline = "Nothing was allocated.";
	if (heap->peak.bytes)
		report->headline = report_format(
			report, "Peak: %s in %s, in %s[%jd] at +%s. In all: %s of %s.",
			format_size(heap->peak.bytes).text,
			report_count(report, heap->peak.blocks, "block", "blocks"),
			heap->process->name, (intmax_t)heap->process->pid,
			report_duration(report, heap->peak_time - report->analysis->trace_start),
			report_count(report, sum.blocks, "allocation", "allocations"),
			format_size(sum.bytes).text);
}

const struct report_kind memory_report = {
	.name = "memory",
	.analyzer = &heap_analyzer,
	.write = write_memory,
	.patterns = HEAP_PATTERNS,
	.top = 5,
	.frames = 8,
	.if_attached = "blocks from before are unknown, and the peak is that of later ones",
};
