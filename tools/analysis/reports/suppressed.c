#include "tools/analysis/reports/suppressed.h"

struct suppressed suppressed_start(struct report *report, const struct heaps *heaps)
{
	static const struct suppressions none;
	const struct suppressions *all = report->analysis->suppressions ?: &none;
	struct suppressed suppressed = {
		{ all, .symbols = &report->analysis->symbols },
		.by_entry = arena_alloc(&report->arena, (all->count + 1) * sizeof(struct amount))
	};
	const struct amount *amount;

	MAP_FOR_EACH(amount, &heaps->behind_suppressed) {
		suppressed.by_entry[(const struct suppression *)map_key(amount) - all->items] =
			*amount;
		amount_add(&suppressed.sum, *amount);
	}
	return suppressed;
}

bool suppressed_take(struct suppressed *suppressed, const struct leak *leak)
{
	/* An entry for reachable blocks must not hide one that may be lost. */
	static const enum suppressed_kind kinds[BLOCK_KIND_COUNT] = {
		[BLOCK_LOST] = SUPPRESS_DEFINITE,	[BLOCK_INDIRECT] = SUPPRESS_INDIRECT,
		[BLOCK_POSSIBLE] = SUPPRESS_POSSIBLE,	[BLOCK_UNKNOWN] = SUPPRESS_DEFINITE,
		[BLOCK_REACHABLE] = SUPPRESS_REACHABLE,
	};
	const struct suppressions *all = suppressed->matcher.all;
	const struct suppression *entry =
		all->count ? suppression_for(&suppressed->matcher, leak->allocator, leak->stack,
					     kinds[leak->kind]) :
			     NULL;

	if (entry) {
		amount_add(&suppressed->by_entry[entry - all->items], leak->amount);
		amount_add(&suppressed->sum, leak->amount);
	}
	return entry;
}

void suppressed_finish(struct suppressed *suppressed, struct report *report)
{
	static const struct column columns[] = {
		{ "bytes", "BYTES", .type = CELL_BYTES },
		{ "blocks", "BLOCKS", .type = CELL_COUNT },
		{ "place", "WRITTEN AT", CELL_TEXT, .role = COLUMN_KEY },
		{ "name", "ENTRY", .type = CELL_TEXT },
		{ 0 },
	};
	struct table *table = report_table(report, "suppressed", "Suppressed", columns);
	const struct suppressions *all = suppressed->matcher.all;

	for (size_t i = 0; i < all->count; i++) {
		struct amount amount = suppressed->by_entry[i];

		if (amount.blocks)
			TABLE_ADD(report, table, { amount.bytes }, { amount.blocks },
				  { .text = all->items[i].place }, { .text = all->items[i].name });
	}
	table_sort(report, table);
	report_total(report, "suppressed_bytes", suppressed->sum.bytes);
	report_total(report, "suppressed_blocks", suppressed->sum.blocks);
	suppression_matcher_free(&suppressed->matcher);
}
