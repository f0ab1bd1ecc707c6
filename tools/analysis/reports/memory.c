/* report memory: the peak, who held it, who allocates most often, and who maps memory. */
#include <sys/param.h>

#include "tools/analysis/analyzers/mappings.h"
#include "tools/common/units.h"

static void write_peak(const struct heap *heap, struct report *report)
{
	static const struct column columns[] = {
		{ "bytes", "HELD", .type = CELL_BYTES },
		{ "blocks", "BLOCKS", .type = CELL_COUNT },
		{ "stack", "ALLOCATED AT", CELL_STACK, .role = COLUMN_KEY },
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
		{ "allocations", "CALLS", .type = CELL_COUNT },
		{ "bytes", "BYTES", .type = CELL_BYTES },
		{ "stack", "ALLOCATED AT", CELL_STACK, .role = COLUMN_KEY },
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

static void write_temporary(const struct heaps *heaps, struct report *report)
{
	static const struct column columns[] = {
		{ "temporary", "TEMPORARY", .type = CELL_COUNT },
		{ "allocations", "OF CALLS", .type = CELL_COUNT },
		{ "bytes", "BYTES", .type = CELL_BYTES },
		{ "stack", "ALLOCATED AT", CELL_STACK, .role = COLUMN_KEY },
		{ 0 },
	};
	struct table *table = report_table(
		report, "temporary",
		"Temporary allocations, which were freed before the thread's next", columns);
	const char *why = report->analysis->facts.has_sampled_heap ? "allocations were sampled" :
			  heaps->lacks_threads ? "the trace has no ids of threads" :
						 NULL;
	uint64_t sum = 0;

	if (why) {
		table->is_unknown = true;
		report_unknown_total(report, "temporary_allocations", why);
		report_note(report, "Temporary allocations are unknown, because %s.", why);
		return;
	}
	FOR_EACH_VALUE(const struct site_total, site, &heaps->totals) {
		sum += site->temporary.blocks;
		if (site->temporary.blocks)
			TABLE_ADD(report, table, { site->temporary.blocks },
				  { site->allocated.blocks }, { site->temporary.bytes },
				  { .stack = site->stack });
	}
	table_sort(report, table);
	report_total(report, "temporary_allocations", sum);
}

static struct amount write_mappings(const struct mappings *mappings, struct report *report)
{
	static const struct column columns[] = {
		{ "peak_bytes", "MOST", CELL_BYTES, .role = COLUMN_MAXIMUM },
		{ "end_bytes", "AT END", .type = CELL_BYTES },
		{ "mappings", "CALLS", .type = CELL_COUNT },
		{ "bytes", "BYTES", .type = CELL_BYTES },
		{ "type", "TYPE", CELL_TEXT, .role = COLUMN_KEY },
		{ "stack", "MAPPED AT", CELL_STACK, .role = COLUMN_KEY },
		{ 0 },
	};
	struct table *table = report_table(report, "mappings", "Mappings", columns);
	struct dictionary rows = { 0 };
	struct amount sum = { 0 };

	FOR_EACH_VALUE(const struct mapping_site, site, &mappings->sites) {
		struct mapping_site *row;

		if (site->is_allocators || !site->mapped.bytes)
			continue;
		row = DICTIONARY_GET(&rows, struct mapping_site, KEY(site->stack), site->type);
		row->stack = site->stack;
		row->type = site->type;
		row->peak_bytes = MAX(row->peak_bytes, site->peak_bytes);
		amount_add(&row->live, site->live);
		amount_add(&row->mapped, site->mapped);
		amount_add(&sum, site->mapped);
	}
	FOR_EACH_VALUE(const struct mapping_site, row, &rows)
		TABLE_ADD(report, table, { row->peak_bytes }, { row->live.bytes },
			  { row->mapped.blocks }, { row->mapped.bytes },
			  { .text = memory_type_name(row->type) }, { .stack = row->stack });
	dictionary_free(&rows);
	table_sort(report, table);
	if (mappings_are_known(mappings, report)) {
		report_total(report, "mappings", sum.blocks);
		report_total(report, "mapped_bytes", sum.bytes);
	} else {
		table->is_unknown = true;
		report_unknown_total(report, "mappings", NO_MAPPINGS);
		report_unknown_total(report, "mapped_bytes", NO_MAPPINGS);
	}
	return sum;
}

static void write_processes(struct report *report)
{
	static const struct column columns[] = {
		{ "peak_bytes", "PEAK", CELL_BYTES, .role = COLUMN_MAXIMUM },
		{ "peak_time_ns", "AT", .type = CELL_TIME },
		{ "allocations", "CALLS", .type = CELL_COUNT },
		{ "bytes", "BYTES", .type = CELL_BYTES },
		{ "process", "PROCESS", CELL_PROCESS, .role = COLUMN_KEY },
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
	const struct mappings *mappings = state;
	const struct heaps *heaps = mappings->heaps;
	const struct heap *heap = heaps->peak_heap;
	struct amount sum, mapped;

	write_peak(heap, report);
	sum = write_sites(heaps, report);
	write_temporary(heaps, report);
	mapped = write_mappings(mappings, report);
	write_processes(report);
	if (!mappings_check(mappings, report) || !heap)
		return;
	report->headline =
		mapped.bytes ? "Nothing was allocated on the heap." : "Nothing was allocated.";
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
	.analyzer = &mapping_analyzer,
	.write = write_memory,
	.patterns = HEAP_PATTERNS "," MAPPING_PATTERNS,
	.top = 5,
	.frames = 8,
	.if_attached = "blocks from before are unknown, and the peak is that of later ones",
};
