/* The page's report tables and flame graphs. */
#include <errno.h>
#include <sys/param.h>

#include "tools/analysis/analyzers/slowest.h"
#include "tools/analysis/exports/page-data.h"
#include "tools/analysis/exports/profile.h"
#include "tools/analysis/tables/compare.h"
#include "tools/symbols/stack-text.h"

#define TABLE_BYTES 400000
#define REPORTS_BYTES 2500000
#define MIN_ROWS 5
#define FLAME_BYTES 250000
#define FLAMES_BYTES 1200000
#define MIN_NODES 100
/* A page that is served gets this many times those bytes. */
#define SERVED_FACTOR 8
#define TERM_FRAMES 12

static size_t budget(const struct page *page, size_t bytes)
{
	return page->is_served ? SERVED_FACTOR * bytes : bytes;
}

static void add_term(struct page *page, char *term)
{
	page_add_text(page, NULL, term);
	free(term);
}

static void add_owner_terms(struct page *page, const struct process *process,
			    const struct thread *thread)
{
	add_term(page, xformat("$pid=%jd", (intmax_t)process->pid));
	if (thread)
		add_term(page, xformat("$tid=%jd", (intmax_t)thread->tid));
}

/* Such as [kernel], which the stack of no mark has. */
static bool is_placeholder(const char *function)
{
	return function && *function == '[';
}

/* A frame without a line goes by its function, or else by its address. */
static void add_stack_terms(struct page *page, const struct stack *stack)
{
	for (size_t i = 0; i < MIN(stack->count, TERM_FRAMES); i++) {
		size_t count;
		const struct frame *frame = location_frames(stack->locations[i], &count);
		struct buffer term = { 0 };

		if (is_placeholder(frame->function))
			continue;
		if (frame->file && frame->line) {
			add_term(page, xformat("$at=%s:%u", basename(frame->file), frame->line));
			continue;
		}
		buffer_add_text(&term, "$at=");
		stack_add_function(&term, frame);
		buffer_add_byte(&term, '\0');
		add_term(page, term.data);
	}
}

/* The scheduler's events are shown as states, whose fields name any call but futex. */
static void add_name_terms(struct page *page, const struct report *report, const char *name)
{
	if (strcmp(report->kind, threads_report.name) == 0) {
		page_add_text(page, NULL, "$name=blocked");
		if (strcmp(name, "futex") != 0)
			page_add_text(page, NULL, name);
	} else if (strncmp(name, "sched:", strlen("sched:")) == 0) {
		page_add_text(page, NULL, "$name=blocked");
	} else {
		add_term(page, xformat("$name=%s", name));
	}
}

/* Without it, a row of failures could lead to a call that worked. */
static void add_error_term(struct page *page, const char *name)
{
	for (int error = 1; error <= EHWPOISON; error++) {
		if (strcmp(strerrorname_np(error) ?: "", name) == 0)
			return add_term(page, xformat("errno=%d", error));
	}
}

static void add_text_terms(struct page *page, const struct report *report,
			   const struct table *table, const char *key, const char *text)
{
	bool is_name = strcmp(key, "name") == 0;

	if (strcmp(report->kind, cpu_report.name) == 0) {
		if (strcmp(key, "short_name") == 0)
			add_term(page, xformat("$at=%s", text));
		else if (is_name && table_find_column(table, "short_name") < 0)
			page_add_text(page, NULL, text);
	} else if (is_name && strcmp(report->kind, net_report.name) == 0) {
		/* Its last word is an address. */
		if (table_find_column(table, "peer") < 0)
			page_add_text(page, NULL,
				      strrchr(text, ' ') ? strrchr(text, ' ') + 1 : text);
	} else if (strcmp(key, "lock") == 0 ||
		   (is_name && strcmp(report->kind, locks_report.name) == 0)) {
		add_term(page, xformat("$lock=%s", text));
	} else if (is_name || strcmp(key, "call") == 0) {
		add_name_terms(page, report, text);
	} else if (strcmp(key, "error") == 0) {
		add_error_term(page, text);
	} else if (strcmp(key, "path") == 0 || strcmp(key, "peer") == 0) {
		page_add_text(page, NULL, text);
	}
}

/* No frame is named by the start of a nameless function, and cpu:time is not drawn. */
static bool can_have_marks(const struct table *table, const union cell *row)
{
	int function = table_find_column(table, "short_name");
	int name = table_find_column(table, "name");
	int column = table_find_column(table, "stack");
	const struct stack *stack = column < 0 ? NULL : row[column].stack;
	size_t count;

	if (stack && stack->count == 1 &&
	    is_placeholder(location_frames(stack->locations[0], &count)->function))
		return false;
	if (function >= 0 && row[function].text)
		return !is_placeholder(row[function].text) && !strstr(row[function].text, "+0x");
	return name < 0 || !row[name].text || strcmp(row[name].text, "cpu:time") != 0;
}

/* The search that finds a row's marks. html/search.js explains the terms. */
static void add_terms(struct page *page, const struct report *report, const struct table *table,
		      const union cell *row)
{
	bool is_holder = table_find_column(table, "caused_ns") >= 0;
	bool has_owner = false;

	if (!can_have_marks(table, row))
		return;
	if (strcmp(report->kind, cpu_report.name) == 0)
		page_add_text(page, NULL, "$name=cpu:sample");
	for (size_t i = 0; i < table->width; i++) {
		const struct column *column = &table->columns[i];
		const char *key = column->key;

		if (column->type < CELL_TEXT || !row[i].text)
			continue;
		if (column->type == CELL_THREAD && is_holder)
			add_term(page, xformat("$holder=%jd", (intmax_t)row[i].thread->tid));
		else if (column->type == CELL_THREAD && !has_owner)
			add_owner_terms(page, row[i].thread->process, row[i].thread);
		else if (column->type == CELL_PROCESS && !has_owner)
			add_owner_terms(page, row[i].process, NULL);
		else if (column->type == CELL_STACK && strcmp(key, "stack") == 0 && !is_holder)
			add_stack_terms(page, row[i].stack);
		else if (column->type == CELL_TEXT)
			add_text_terms(page, report, table, key, row[i].text);
		has_owner |= column->type == CELL_THREAD || column->type == CELL_PROCESS;
	}
}

/* A cell that holds a number has that too, for sorting. */
static void add_cell(struct page *page, enum cell_type type, union cell cell)
{
	if (type > CELL_TIME || cell.number == UNKNOWN_FIGURE)
		return page_add_cell(page, NULL, type, cell);
	json_open_array(&page->json, NULL);
	page_add_cell(page, NULL, type, cell);
	if (type == CELL_TIME)
		page_add_time(page, NULL, cell.change);
	else
		cell_add_json(&page->json, NULL, type, cell);
	json_close_array(&page->json);
}

static void add_row(struct page *page, const struct report *report, const struct table *table,
		    const union cell *row)
{
	int depth = table_find_column(table, "depth");

	json_open_array(&page->json, NULL);
	json_add_number(&page->json, NULL, depth < 0 ? 0 : row[depth].number);
	json_open_array(&page->json, NULL);
	if (!table->is_prose)
		add_terms(page, report, table, row);
	json_close_array(&page->json);
	for (size_t i = 0; i < table->width; i++) {
		if (table->is_prose || table_shows_column(table, i))
			add_cell(page, table->columns[i].type, row[i]);
	}
	json_close_array(&page->json);
}

static void add_subject(struct page *page, const struct table_subject *subject)
{
	json_open_object(&page->json, "subject");
	page_add_time(page, "time", subject->begin);
	json_add_signed(&page->json, "duration", subject->end - subject->begin);
	json_add_signed(&page->json, "pid", subject->thread->process->pid);
	json_add_signed(&page->json, "tid", subject->thread->tid);
	page_add_text(page, "span", subject->span);
	json_close_object(&page->json);
}

static void add_columns(struct page *page, const struct table *table)
{
	json_open_array(&page->json, "columns");
	for (size_t i = 0; i < table->width; i++) {
		enum cell_type type = table->columns[i].type;

		if (!table->is_prose && !table_shows_column(table, i))
			continue;
		json_open_array(&page->json, NULL);
		page_add_text(page, NULL, table->columns[i].title);
		json_add_text(&page->json, NULL,
			      type == CELL_TIME	    ? "time" :
			      type == CELL_DURATION ? "duration" :
			      type == CELL_BYTES    ? "bytes" :
			      type < CELL_TIME	    ? "number" :
						      "text");
		json_close_array(&page->json);
	}
	json_close_array(&page->json);
}

static void add_table(struct page *page, const struct report *report, const struct table *table)
{
	size_t limit =
		MIN(page_size(page) + budget(page, TABLE_BYTES), budget(page, REPORTS_BYTES));
	size_t shown = 0;

	json_open_object(&page->json, NULL);
	page_add_text(page, "title", table->title);
	json_add_bool(&page->json, "isProse", table->is_prose);
	if (table->subject.thread)
		add_subject(page, &table->subject);
	add_columns(page, table);
	json_open_array(&page->json, "rows");
	for (; shown < table->shown && (shown < MIN_ROWS || page_size(page) < limit); shown++)
		add_row(page, report, table, table->rows[shown]);
	json_close_array(&page->json);
	json_add_number(&page->json, "unchanged", table->unchanged);
	json_add_number(&page->json, "omitted", table->count - table->unchanged - shown);
	json_close_object(&page->json);
}

static void add_report(struct page *page, const struct report *report)
{
	json_open_object(&page->json, NULL);
	page_add_text(page, "name", report->kind);
	json_add_bool(&page->json, "hasData", !report->has_no_data);
	json_open_array(&page->json, "lines");
	page_add_text(page, NULL, report->headline);
	for (size_t i = 0; i < report->note_count; i++)
		page_add_text(page, NULL, report->notes[i]);
	json_close_array(&page->json);
	json_open_array(&page->json, "tables");
	for (const struct table *table = report->tables; table; table = table->next) {
		if ((table->count || table->is_prose) && !table->is_json_only)
			add_table(page, report, table);
	}
	json_close_array(&page->json);
	json_close_object(&page->json);
}

void page_add_reports(struct page *page)
{
	struct exporter *earlier = page->exporter->baseline;

	json_open_array(&page->json, "reports");
	for (const struct report_kind *const *kind = report_kinds; *kind; kind++) {
		struct report report, baseline = { 0 };

		/* With no limit, each paragraph would list the smallest of causes. */
		page->exporter->analysis.top =
			*kind == &why_report && !earlier ? MAX_SLOWEST : SIZE_MAX;
		report = report_make(*kind, &page->exporter->analysis);
		if (earlier) {
			earlier->analysis.top = SIZE_MAX;
			baseline = report_make(*kind, &earlier->analysis);
			report_compare(&report, &baseline, SIZE_MAX);
		}
		add_report(page, &report);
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

static void add_flame(struct page *page, struct profile *profile, size_t limit)
{
	size_t count = profile->nodes.count, shown = 0;
	struct profile_node **nodes =
		arena_copy(&profile->nodes.arena, profile->nodes.values, count * sizeof(void *));
	size_t *numbers = xcalloc(count, sizeof(*numbers));

	qsort(nodes, count, sizeof(void *), compare_nodes);
	json_open_object(&page->json, NULL);
	page_add_text(page, "title", profile->weight->title);
	json_add_text(&page->json, "name", profile->weight->name);
	json_add_text(&page->json, "unit", profile->weight->unit);
	json_add_bool(&page->json, "isCompared", page->exporter->baseline);
	json_add_bool(&page->json, "isTelling", profile->is_informative);
	json_open_array(&page->json, "totals");
	for (; shown < count && (shown < MIN_NODES || page_size(page) < limit); shown++) {
		const struct profile_node *node = nodes[shown];
		size_t *number = &numbers[dictionary_index(node)];

		*number =
			page_frame(page, node->parent ? numbers[dictionary_index(node->parent)] : 0,
				   node->function, node->file, node->line);
		json_open_array(&page->json, NULL);
		json_add_number(&page->json, NULL, *number);
		json_add_number(&page->json, NULL, node->total);
		if (page->exporter->baseline)
			json_add_number(&page->json, NULL, node->total_before);
		json_close_array(&page->json);
	}
	json_close_array(&page->json);
	json_add_number(&page->json, "total", profile->total);
	json_add_number(&page->json, "before", profile->total_before);
	json_add_number(&page->json, "folded", count - shown);
	json_close_object(&page->json);
	free(numbers);
}

void page_add_flames(struct page *page)
{
	size_t limit = page_size(page) + budget(page, FLAMES_BYTES);

	json_open_array(&page->json, "flames");
	for (const struct weight *weight = weights; weight->name; weight++) {
		struct profile profile = { weight, .has_lines = true, .has_short_names = true };

		profile_fill(&profile, page->exporter);
		if (profile.total + profile.total_before &&
		    (profile.is_informative || weight == LAST_RESORT_WEIGHT))
			add_flame(page, &profile,
				  MIN(limit, page_size(page) + budget(page, FLAME_BYTES)));
		profile_free(&profile);
	}
	json_close_array(&page->json);
}
