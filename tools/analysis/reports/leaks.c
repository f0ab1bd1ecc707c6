/* report leaks: the blocks that were never freed. */
#include <fnmatch.h>

#include "tools/analysis/analyzers/heap.h"
#include "tools/common/units.h"

/* What these allocate, libc keeps on purpose. Valgrind has libc free it before counting. */
static const char *const caching_functions[] = {
	"_IO_*file_doallocate",
	"pthread_create",
	"thrd_create",
	"setlocale",
	"tzset",
	"localtime*",
	"gmtime*",
	"mktime",
	"*textdomain*",
	"*gettext",
	"getpw*",
	"getgr*",
	"*cxa_atexit",
	"setenv",
};

static bool is_caching_function(struct location *location)
{
	const char *function =
		location_is_in(location, "libc.so") ? location_symbol(location, NULL) : NULL;

	for (size_t i = 0; function && i < ARRAY_SIZE(caching_functions); i++) {
		if (fnmatch(caching_functions[i], function, 0) == 0)
			return true;
	}
	return false;
}

static bool is_kept_by_runtime(const struct stack *stack)
{
	size_t at = 0;

	if (!stack || !stack->count)
		return false;
	/* The C++ library's reserve for exceptions, made by its constructor. */
	while (at < stack->count && location_is_in(stack->locations[at], "libstdc++.so"))
		at++;
	if (at)
		return at < stack->count && location_is_in(stack->locations[at], "ld-");
	for (; at < stack->count && (location_is_in(stack->locations[at], "libc.so") ||
				     location_is_in(stack->locations[at], "ld-"));
	     at++) {
		if (is_caching_function(stack->locations[at]))
			return true;
	}
	return false;
}

static const struct column one_process_columns[] = {
	{ "bytes", "LEAKED", CELL_BYTES },	 { "blocks", "BLOCKS", CELL_COUNT },
	{ "processes", NULL, CELL_COUNT },	 { "process", NULL, CELL_PROCESS },
	{ "stack", "ALLOCATED AT", CELL_STACK }, { 0 },
};

static const struct column columns[] = {
	{ "bytes", "LEAKED", CELL_BYTES },	  { "blocks", "BLOCKS", CELL_COUNT },
	{ "processes", "PROCESSES", CELL_COUNT }, { "process", "FIRST IN", CELL_PROCESS },
	{ "stack", "ALLOCATED AT", CELL_STACK },  { 0 },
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

static void write_leaks(void *state, struct report *report)
{
	const struct heaps *heaps = state;
	bool is_alone = report->analysis->processes.count == 1;
	struct table *leaks =
		report_table(report, "leaks", NULL, is_alone ? one_process_columns : columns);
	struct table *runtime = report_table(report, "runtime", NULL, columns);
	struct amount leaked, kept;

	FOR_EACH_VALUE(const struct leak, leak, &heaps->leaks)
		TABLE_ADD(report, is_kept_by_runtime(leak->stack) ? runtime : leaks,
			  { leak->amount.bytes }, { leak->amount.blocks }, { leak->processes },
			  { .process = leak->first_in }, { .stack = leak->stack });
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
};
