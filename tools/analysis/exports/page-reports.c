/* The page's report tables and flame graphs. */
#include "tools/analysis/exports/page-data.h"
#include "tools/analysis/exports/profile.h"
#include "tools/analysis/tables/compare.h"

#define TOP 20
#define MAX_ROWS 200
#define MAX_NODES 3000

static void add_row(struct page *page, const struct table *table, const union cell *row)
{
	int depth = table_find_column(table, "depth");

	json_open_array(&page->json, NULL);
	json_add_number(&page->json, NULL, depth < 0 ? 0 : row[depth].number);
	for (size_t i = 0; i < table->width; i++) {
		if (table_shows_column(table, i))
			page_add_cell(page, NULL, table->columns[i].type, row[i]);
	}
	json_close_array(&page->json);
}

static void add_table(struct page *page, const struct table *table)
{
	size_t shown = table->shown < MAX_ROWS ? table->shown : MAX_ROWS;

	json_open_object(&page->json, NULL);
	page_add_text(page, "title", table->title);
	json_add_number(&page->json, "omitted", table->count - shown);
	json_open_array(&page->json, "columns");
	for (size_t i = 0; i < table->width; i++) {
		if (!table_shows_column(table, i))
			continue;
		json_open_array(&page->json, NULL);
		page_add_text(page, NULL, table->columns[i].title);
		json_add_number(&page->json, NULL, table->columns[i].type <= CELL_TIME);
		json_close_array(&page->json);
	}
	json_close_array(&page->json);
	json_open_array(&page->json, "rows");
	for (size_t i = 0; i < shown; i++)
		add_row(page, table, table->rows[i]);
	json_close_array(&page->json);
	json_close_object(&page->json);
}

void page_add_reports(struct page *page)
{
	struct exporter *earlier = page->exporter->baseline;

	page->exporter->analysis.top = earlier ? SIZE_MAX : TOP;
	json_open_array(&page->json, "reports");
	for (const struct report_kind *const *kind = report_kinds; *kind; kind++) {
		struct report report = report_make(*kind, &page->exporter->analysis);
		struct report baseline = { 0 };

		if (earlier) {
			earlier->analysis.top = SIZE_MAX;
			baseline = report_make(*kind, &earlier->analysis);
			report_compare(&report, &baseline, TOP);
		}
		json_open_object(&page->json, NULL);
		page_add_text(page, "name", report.kind);
		json_open_array(&page->json, "lines");
		page_add_text(page, NULL, report.headline);
		for (size_t i = 0; i < report.note_count; i++)
			page_add_text(page, NULL, report.notes[i]);
		json_close_array(&page->json);
		json_open_array(&page->json, "tables");
		for (const struct table *table = report.tables; table; table = table->next) {
			if (table->count && !table->is_json_only)
				add_table(page, table);
		}
		json_close_array(&page->json);
		json_close_object(&page->json);
		report_free(&report);
		report_free(&baseline);
	}
	json_close_array(&page->json);
}

/* A parent weighs at least as much as its child and was made first, so it stays ahead. */
static int compare_nodes(const void *left, const void *right)
{
	const struct profile_node *one = *(struct profile_node *const *)left;
	const struct profile_node *other = *(struct profile_node *const *)right;

	if (one->total + one->total_before != other->total + other->total_before)
		return one->total + one->total_before > other->total + other->total_before ? -1 : 1;
	return dictionary_index(one) < dictionary_index(other) ? -1 : 1;
}

static void add_flame(struct page *page, struct profile *profile)
{
	size_t count = profile->nodes.count;
	size_t shown = count < MAX_NODES ? count : MAX_NODES;
	struct profile_node **nodes =
		arena_copy(&profile->nodes.arena, profile->nodes.values, count * sizeof(void *));
	size_t *numbers = xcalloc(count, sizeof(*numbers));

	qsort(nodes, count, sizeof(void *), compare_nodes);
	json_open_object(&page->json, NULL);
	page_add_text(page, "title", profile->weight->title);
	page_add_text(page, "unit", profile->weight->unit);
	json_add_number(&page->json, "total", profile->total);
	if (page->exporter->baseline)
		json_add_number(&page->json, "before", profile->total_before);
	json_add_number(&page->json, "folded", count - shown);
	json_add_bool(&page->json, "isTelling", profile->is_informative);
	json_open_array(&page->json, "nodes");
	for (size_t i = 0; i < shown; i++) {
		numbers[dictionary_index(nodes[i])] = i + 1;
		json_open_array(&page->json, NULL);
		json_add_number(&page->json, NULL,
				nodes[i]->parent ? numbers[dictionary_index(nodes[i]->parent)] : 0);
		page_add_text(page, NULL, nodes[i]->function);
		json_add_number(&page->json, NULL, nodes[i]->total);
		if (page->exporter->baseline)
			json_add_number(&page->json, NULL, nodes[i]->total_before);
		json_close_array(&page->json);
	}
	json_close_array(&page->json);
	json_close_object(&page->json);
	free(numbers);
}

void page_add_flames(struct page *page)
{
	json_open_array(&page->json, "flames");
	for (const struct weight *weight = weights; weight->name; weight++) {
		struct profile profile = { .weight = weight };

		profile_fill(&profile, page->exporter);
		if (profile.total + profile.total_before &&
		    (profile.is_informative || weight == LAST_RESORT_WEIGHT))
			add_flame(page, &profile);
		profile_free(&profile);
	}
	json_close_array(&page->json);
}
