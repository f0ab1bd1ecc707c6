/* The page's report tables and flame graphs. */
#include "tools/analysis/exports/page-data.h"
#include "tools/analysis/exports/profile.h"

#define TOP 20
#define MOST_ROWS 200
#define MOST_NODES 3000

static void add_row(struct page *page, const struct report *report, const struct table *table,
		    const union cell *row)
{
	int depth = table_find_column(table, "depth");

	page_open(page, "[");
	page_add_number(page, depth < 0 ? 0 : row[depth].number);
	for (size_t i = 0; i < table->width; i++) {
		if (table_shows_column(table, i))
			page_add_cell(page, report, table->columns[i].type, row[i]);
	}
	page_close(page, "]");
}

static void add_table(struct page *page, const struct report *report, const struct table *table)
{
	size_t shown = table->shown < MOST_ROWS ? table->shown : MOST_ROWS;

	page_open(page, "{\"title\":");
	page_add_text(page, table->title);
	page_open(page, "\"omitted\":");
	page_add_number(page, table->count - shown);
	page_open(page, "\"columns\":[");
	for (size_t i = 0; i < table->width; i++) {
		if (!table_shows_column(table, i))
			continue;
		page_open(page, "[");
		page_add_text(page, table->columns[i].title);
		page_add_number(page, table->columns[i].type <= CELL_MOMENT);
		page_close(page, "]");
	}
	page_close(page, "],\"rows\":[");
	for (size_t i = 0; i < shown; i++)
		add_row(page, report, table, table->rows[i]);
	page_close(page, "]}");
}

void page_add_reports(struct page *page)
{
	page->exporter->analysis.top = TOP;
	page_open(page, "\"reports\":[");
	for (const struct report_kind *const *kind = report_kinds; *kind; kind++) {
		struct report report = report_make(*kind, &page->exporter->analysis);

		page_open(page, "{\"name\":");
		page_add_text(page, report.kind);
		page_open(page, "\"lines\":[");
		page_add_text(page, report.headline);
		for (size_t i = 0; i < report.note_count; i++)
			page_add_text(page, report.notes[i]);
		page_close(page, "],\"tables\":[");
		for (const struct table *table = report.tables; table; table = table->next) {
			if (table->count && !table->is_for_json)
				add_table(page, &report, table);
		}
		page_close(page, "]}");
		report_free(&report);
	}
	page_close(page, "]");
}

/* A parent weighs at least as much as its child and was made first, so it stays ahead. */
static int compare_nodes(const void *left, const void *right)
{
	const struct profile_node *one = *(struct profile_node *const *)left;
	const struct profile_node *other = *(struct profile_node *const *)right;

	if (one->total != other->total)
		return one->total > other->total ? -1 : 1;
	return dictionary_index(one) < dictionary_index(other) ? -1 : 1;
}

static void add_flame(struct page *page, struct profile *profile)
{
	size_t count = profile->nodes.count;
	size_t shown = count < MOST_NODES ? count : MOST_NODES;
	struct profile_node **nodes =
		arena_copy(&profile->nodes.arena, profile->nodes.values, count * sizeof(void *));
	size_t *numbers = xcalloc(count, sizeof(*numbers));

	qsort(nodes, count, sizeof(void *), compare_nodes);
	page_open(page, "{\"title\":");
	page_add_text(page, profile->weight->title);
	page_open(page, "\"unit\":");
	page_add_text(page, profile->weight->unit);
	page_open(page, "\"total\":");
	page_add_number(page, profile->total);
	page_open(page, "\"folded\":");
	page_add_number(page, count - shown);
	page_open(page, profile->is_telling ? "\"isTelling\":true,\"nodes\":[" :
					      "\"isTelling\":false,\"nodes\":[");
	for (size_t i = 0; i < shown; i++) {
		numbers[dictionary_index(nodes[i])] = i + 1;
		page_open(page, "[");
		page_add_number(page,
				nodes[i]->parent ? numbers[dictionary_index(nodes[i]->parent)] : 0);
		page_add_text(page, nodes[i]->function);
		page_add_number(page, nodes[i]->total);
		page_close(page, "]");
	}
	page_close(page, "]}");
	free(numbers);
}

void page_add_flames(struct page *page)
{
	page->exporter->analysis.top = SIZE_MAX;
	page_open(page, "\"flames\":[");
	for (const struct weight *weight = weights; weight->name; weight++) {
		struct report report = report_make(weight->kind, &page->exporter->analysis);
		struct profile profile = { .weight = weight };

		profile_fill(&profile, &report);
		if (profile.total && (profile.is_telling || weight == weights))
			add_flame(page, &profile);
		profile_free(&profile);
		report_free(&report);
	}
	page_close(page, "]");
}
