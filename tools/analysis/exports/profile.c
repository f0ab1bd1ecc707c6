#include "tools/analysis/exports/profile.h"

#include <sys/param.h>

#include "tools/analysis/tables/match.h"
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
	{ "growth", "Bytes of growth", "bytes", &growth_report, "growth", "bytes" },
	{ "temporary", "Temporary allocations", "count", &memory_report, "temporary", "temporary" },
	{ "mapped", "Bytes mapped", "bytes", &memory_report, "mappings", "bytes" },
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

	*node = (struct profile_node){ parent,	    function,	file,
				       frame->line, node->self, .self_before = node->self_before };
	return node;
}

static struct profile_node *add_frame(struct profile *profile, struct profile_node *parent,
				      const struct frame *frame)
{
	struct frame shown = profile->has_lines ? *frame : (struct frame){ 0 };
	struct buffer name = { 0 };
	struct profile_node *node;

	if (!shown.function || profile->has_short_names) {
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
static struct profile_node *add_call(struct profile *profile, struct profile_node *parent,
				     const char *name, uint64_t now, uint64_t before)
{
	if (parent) {
		parent->self -= MIN(now, parent->self);
		parent->self_before -= MIN(before, parent->self_before);
	}
	profile->is_informative |= strncmp(name, "libc:", strlen("libc:")) != 0;
	return child_of(profile, parent, &(struct frame){ .function = name });
}

/* What shrank weighs nothing. */
static uint64_t weight_of(const union cell *row, const struct table *table, int column)
{
	union cell cell = row_figure(row, table, column);

	return cell_is_signed(table->columns[column].type) && cell.change < 0 ? 0 : cell.number;
}

/* A row that both runs have goes by its frames of today, so that moved lines cancel out. */
static void add_rows(struct profile *profile, struct report *report, const struct table *table,
		     struct row_pairs pairs)
{
	struct profile_node **nodes = xcalloc(pairs.count + 1, sizeof(void *));
	int weight = table_find_column(table, profile->weight->column);
	int stack = table_find_column(table, "stack");
	int name = table_find_column(table, "name");

	for (size_t i = 0; i < pairs.count; i++) {
		const struct row_pair *pair = &pairs.items[i];
		const union cell *row = pair->now ?: pair->before;
		uint64_t now = weight_of(pair->now, table, weight);
		uint64_t before = weight_of(pair->before, table, weight);

		if (cell_is_signed(table->columns[weight].type) && !now && !before)
			continue;
		if (stack >= 0)
			nodes[i] = add_stack(profile, &report->analysis->symbols, row[stack].stack);
		else
			nodes[i] = add_call(profile,
					    pair->parent ? nodes[pair->parent - pairs.items] : NULL,
					    row[name].text, now, before);
		nodes[i]->self += now;
		nodes[i]->self_before += before;
	}
	free(nodes);
}

static bool cannot_weigh(const struct report *report, const struct weight *weight)
{
	const struct table *table = report_find_table(report, weight->table);

	return report->has_no_data || !table || table->is_unknown;
}

void profile_fill(struct profile *profile, struct exporter *exporter)
{
	struct report report, baseline = { 0 };
	const struct table *table;

	exporter->analysis.top = SIZE_MAX;
	report = report_make(profile->weight->kind, &exporter->analysis);
	baseline.analysis = &exporter->analysis;
	if (exporter->baseline) {
		exporter->baseline->analysis.top = SIZE_MAX;
		baseline = report_make(profile->weight->kind, &exporter->baseline->analysis);
		profile->lacks_baseline = cannot_weigh(&baseline, profile->weight);
	}
	table = report_find_table(&report, profile->weight->table);
	if (!exporter->baseline ||
	    (!cannot_weigh(&report, profile->weight) && !profile->lacks_baseline))
		add_rows(profile, &report, table,
			 table_match(&report, table, &baseline,
				     exporter->baseline ? MATCH_TWO_RUNS : MATCH_ONE_RUN));
	for (size_t i = profile->nodes.count; i--;) {
		struct profile_node *node = profile->nodes.values[i];

		node->total += node->self;
		node->total_before += node->self_before;
		*(node->parent ? &node->parent->total : &profile->total) += node->total;
		*(node->parent ? &node->parent->total_before : &profile->total_before) +=
			node->total_before;
	}
	report_free(&baseline);
	report_free(&report);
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
	profile_free(profile);
	*profile = (struct profile){ weight, .has_lines = profile->has_lines };
	exporter->caveats.report = weight->kind->name;
	profile_fill(profile, exporter);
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
		"the %s has nothing to weigh by \"%s\"; `lttctf report %s` tells why, and --weight takes " WEIGHT_NAMES,
		profile->lacks_baseline ? "baseline" : "trace", profile->weight->name,
		profile->weight->kind->name);
}
