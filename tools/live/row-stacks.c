#include "tools/live/row-stacks.h"

#include <sys/param.h>

#include "tools/symbols/function.h"
#include "tools/symbols/stack-text.h"

#define MAX_STACKS 20

/* Its key is the index of its source, as one byte, and then its text. */
struct weighed_stack {
	uint64_t weight;
	enum cell_type type;
};

static bool is_of_row(const char *label, const struct live_row *row)
{
	struct buffer own = { 0 };
	bool is_same;

	figures_add_label(&own, label);
	is_same = strcmp(own.data, row->labels[0]) == 0;
	free(own.data);
	return is_same;
}

static void find_stacks(struct dictionary *found, struct report *report, const struct view *view,
			size_t index, const struct live_row *row)
{
	const struct view_stacks *source = &view->stacks[index];
	const struct table *table = report_find_table(report, source->table);
	struct buffer key = { 0 };

	for (size_t i = 0; table && i < table->count; i++) {
		const union cell *cells = table->rows[i];
		union cell stack = cells[table_find_column(table, "stack")];
		int column = table_find_column(table, source->weight);
		struct weighed_stack *item;

		if (!stack.stack || !stack.stack->count ||
		    !is_of_row(source->label ? figures_label_in(table, cells, source->label) :
					       location_function(&report->analysis->symbols,
								 stack.stack->locations[0])
						       ->short_name,
			       row))
			continue;
		key.size = 0;
		buffer_add_byte(&key, (char)index);
		cell_add_text(&key, report->analysis, CELL_STACK, stack, SIZE_MAX);
		item = dictionary_get(found, key.data, key.size, sizeof(*item));
		item->type = table->columns[column].type;
		item->weight = source->keeps_largest ? MAX(item->weight, cells[column].number) :
						       item->weight + cells[column].number;
	}
	free(key.data);
}

static int compare_weights(const void *one, const void *other)
{
	return ctf_compare((*(struct weighed_stack *const *)other)->weight,
			   (*(struct weighed_stack *const *)one)->weight);
}

static void add_lines(struct pairs *lines, const struct view *view,
		      const struct weighed_stack *item)
{
	const char *key = dictionary_key(item);
	struct buffer weight = { 0 };

	cell_add_text(&weight, &(struct analysis){ 0 }, item->type, (union cell){ item->weight },
		      0);
	pairs_adopt(lines, "heading",
		    xformat("%.*s %s", (int)weight.size, weight.data,
			    view->stacks[(size_t)*key].caption));
	for (const char *frame = key + 1, *end; frame;
	     frame = end ? end + strlen(STACK_SEPARATOR) : NULL) {
		end = strstr(frame, STACK_SEPARATOR);
		pairs_adopt(lines, "frame",
			    must_have(strndup(frame, end ? (size_t)(end - frame) : strlen(frame))));
	}
	free(weight.data);
}

void row_stacks_add(struct pairs *lines, const struct feed *feed, const struct view *view,
		    const struct live_row *row)
{
	struct dictionary found = { 0 };

	FOR_EACH_SET(set, feed) {
		struct report report = report_make(view->kind, set->state);

		for (size_t i = 0; view->stacks[i].table; i++)
			find_stacks(&found, &report, view, i, row);
		report_free(&report);
	}
	if (found.count)
		qsort(found.values, found.count, sizeof(void *), compare_weights);
	for (size_t i = 0; i < found.count && i < MAX_STACKS; i++)
		add_lines(lines, view, found.values[i]);
	dictionary_free(&found);
}
