#include "tools/analysis/exports/profile.h"

#include "tools/symbols/function.h"
#include "tools/symbols/stack-text.h"

const struct weight weights[] = {
	{ "cpu", "Processor time", "nanoseconds", &cpu_report, "stacks", "time_ns" },
	{ "time", "Time in functions and spans", "nanoseconds", &calls_report, "tree", "total_ns" },
	{ "allocated", "Bytes allocated", "bytes", &memory_report, "sites", "bytes" },
	{ "allocations", "Allocations", "count", &memory_report, "sites", "allocations" },
	{ "leaked", "Bytes never freed", "bytes", &leaks_report, "leaks", "bytes" },
	{ "peak", "Bytes held at the peak", "bytes", &memory_report, "peak", "bytes" },
	{ "waited", "Time waited for locks", "nanoseconds", &locks_report, "waiters", "waited_ns" },
	{ 0 },
};

static struct profile_node *child_of(struct profile *profile, struct profile_node *parent,
				     const struct frame *frame)
{
	const char *function =
		dictionary_intern(&profile->texts, frame->function, strlen(frame->function));
	const char *file =
		frame->file ? dictionary_intern(&profile->texts, frame->file, strlen(frame->file)) :
			      NULL;
	struct profile_node *node =
		DICTIONARY_GET(&profile->nodes, struct profile_node, KEY(parent), KEY(function),
			       KEY(file), frame->line);

	*node = (struct profile_node){ parent, function, file, frame->line, node->self, 0 };
	return node;
}

static struct profile_node *add_frame(struct profile *profile, struct profile_node *parent,
				      const struct frame *frame)
{
	struct frame shown = profile->has_lines ? *frame : (struct frame){ 0 };
	struct buffer name = { 0 };
	struct profile_node *node;

	if (!shown.function) {
		stack_add_function(&name, frame);
		buffer_add_byte(&name, '\0');
		shown.function = name.data;
	}
	node = child_of(profile, parent, &shown);
	free(name.data);
	return node;
}

static struct profile_node *add_stack(struct profile *profile, struct symbols *symbols,
				      const struct stack *stack)
{
	struct profile_node *node = NULL;

	if (!stack || !stack->count || stack->is_truncated)
		node = child_of(
			profile, NULL,
			&(struct frame){ .function = stack ? "(truncated)" : "(no stack)" });
	for (size_t i = stack ? stack->count : 0; i--;) {
		size_t count;
		const struct frame *frames = location_frames(stack->locations[i], &count);

		/* Samples fall all over a function, so one without a name goes by its start. */
		if (profile->weight->kind == &cpu_report && !frames[count - 1].function) {
			const char *name =
				location_function(symbols, stack->locations[i])->short_name;

			node = child_of(profile, node, &(struct frame){ .function = name });
			count--;
		}
		while (count--)
			node = add_frame(profile, node, &frames[count]);
	}
	profile->is_informative |= stack != NULL;
	return node;
}

/* A row weighs its total less those of the rows under it, which may not be all that it called. */
static void add_tree(struct profile *profile, const struct table *table, int weight)
{
	struct profile_node **path = xcalloc(table->count + 1, sizeof(void *));
	int depth = table_find_column(table, "depth");
	int name = table_find_column(table, "name");

	for (size_t i = 0; i < table->count; i++) {
		const union cell *row = table->rows[i];
		size_t level = row[depth].number;

		path[level + 1] = child_of(profile, path[level],
					   &(struct frame){ .function = row[name].text });
		path[level + 1]->self += row[weight].number;
		if (level)
			path[level]->self -= row[weight].number < path[level]->self ?
						     row[weight].number :
						     path[level]->self;
		profile->is_informative |= strncmp(row[name].text, "libc:", strlen("libc:")) != 0;
	}
	free(path);
}

void profile_fill(struct profile *profile, const struct report *report)
{
	const struct table *table = report_find_table(report, profile->weight->table);
	int weight = table_find_column(table, profile->weight->column);
	int stack = table_find_column(table, "stack");

	if (stack < 0)
		add_tree(profile, table, weight);
	for (size_t i = 0; stack >= 0 && i < table->count; i++)
		add_stack(profile, &report->analysis->symbols, table->rows[i][stack].stack)->self +=
			table->rows[i][weight].number;
	for (size_t i = profile->nodes.count; i--;) {
		struct profile_node *node = profile->nodes.values[i];

		node->total += node->self;
		*(node->parent ? &node->parent->total : &profile->total) += node->total;
	}
}

void profile_free(struct profile *profile)
{
	dictionary_free(&profile->nodes);
	dictionary_free(&profile->texts);
}

char *profile_start(struct exporter *exporter)
{
	for (const struct weight *weight = weights; weight->name; weight++) {
		if (!exporter->weight || weight == exporter->weight)
			analysis_add(&exporter->analysis, weight->kind->analyzer);
	}
	return NULL;
}

static void make_for(struct profile *profile, struct exporter *exporter,
		     const struct weight *weight)
{
	struct report report;

	profile_free(profile);
	*profile = (struct profile){ weight, .has_lines = profile->has_lines };
	exporter->analysis.top = SIZE_MAX;
	exporter->caveats.report = weight->kind->name;
	report = report_make(weight->kind, &exporter->analysis);
	profile_fill(profile, &report);
	report_free(&report);
}

char *profile_make(struct profile *profile, struct exporter *exporter)
{
	for (const struct weight *weight = weights;
	     !exporter->weight && weight->name && !profile->is_informative; weight++)
		make_for(profile, exporter, weight);
	if (!profile->is_informative)
		make_for(profile, exporter,
			 exporter->weight ? exporter->weight : LAST_RESORT_WEIGHT);
	if (profile->nodes.count)
		return NULL;
	return xformat(
		"the trace has nothing to weigh by \"%s\"; `lttctf report %s` tells why, and --weight takes " WEIGHT_NAMES,
		profile->weight->name, profile->weight->kind->name);
}
