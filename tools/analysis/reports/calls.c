/* report calls: total and self time, for each path of nested functions and spans. */
#include "tools/analysis/tables/report.h"

/* Deeper calls are counted as part of their ancestor at this depth. */
#define MAX_DEPTH 256

struct node {
	const struct label *label;
	struct node *first_child;
	struct node *next_sibling;
	struct map children; /* by label */
	size_t depth;
	uint64_t calls;
	uint64_t total_ns;
	uint64_t self_ns;
};

/* The sum of a label's nodes. */
struct function {
	const struct label *label;
	uint64_t calls;
	uint64_t total_ns;
	uint64_t self_ns;
	size_t activations; /* among the ancestors of the node being written */
};

struct calls {
	struct analysis *analysis;
	struct node root;
	uint64_t unfinished;
	uint64_t overlapping;
	uint64_t stray_ends;
	bool has_own_spans;
};

static struct node *child_of(struct calls *calls, struct node *parent, const struct label *label)
{
	struct node **child = map_get(&parent->children, KEY(label));

	if (!*child) {
		*child = arena_alloc(&calls->analysis->arena, sizeof(**child));
		**child = (struct node){ label, .next_sibling = parent->first_child,
					 .depth = parent->depth + 1 };
		parent->first_child = *child;
		calls->has_own_spans |= !label->call;
	}
	return *child;
}

static void add_call(struct node *node, const struct span_state *span, uint64_t total_ns)
{
	/* A deeper call of the same function is one more of its calls. */
	node->calls += node->label == span->label;
	node->self_ns += total_ns > span->inner_ns ? total_ns - span->inner_ns : 0;
	if (span->head.is_detached || node != span->slots[SPAN_OUTER_CALL])
		node->total_ns += total_ns;
}

/* A request is on no thread, though its stages are. */
static int classify(const struct event_class *class)
{
	return class->role && !class->span.is_request;
}

/* Time off the processor is no call. */
static bool is_call(const struct span_state *span)
{
	return span->is_counted && !span->head.is_outside;
}

/* A span that is not selected has no node, and passes on that of the span around it. */
static void on_event(void *state, const struct event *event)
{
	struct span_state *span = event->span;
	struct calls *calls = state;

	if (event->class->role == SPAN_BEGIN) {
		struct node *parent = span->depth ? span[-1].slots[SPAN_CALL] : &calls->root;

		span->slots[SPAN_CALL] = !is_call(span) || parent->depth == MAX_DEPTH ?
						 parent :
						 child_of(calls, parent, event->label);
		span->slots[SPAN_OUTER_CALL] = parent;
	} else if (!span) {
		calls->stray_ends += event->is_counted && !event->class->span.is_outside;
	} else if (is_call(span)) {
		/* One that does not nest has no place in the tree but at the top. */
		calls->overlapping += span->head.is_detached;
		add_call(span->head.is_detached ? child_of(calls, &calls->root, span->label) :
						  span->slots[SPAN_CALL],
			 span, span_elapsed(span, event->time));
	}
}

/* main() has no end if it calls exit(), and took until its thread's end. */
static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);
	struct calls *calls = state;

	if (!is_call(span))
		return;
	calls->unfinished += !span_never_ends(span);
	add_call(span->slots[SPAN_CALL], span,
		 is_last ? span_elapsed(span, thread_final_time(thread)) : span->inner_ns);
}

static void free_node(struct node *node)
{
	map_free(&node->children);
	for (struct node *child = node->first_child; child; child = child->next_sibling)
		free_node(child);
}

static void free_calls(void *state)
{
	free_node(&((struct calls *)state)->root);
}

/* If all the spans of a node went to the top, what was inside them follows. */
static void copy_children(struct calls *calls, const struct node *from, struct node *to,
			  struct node *root)
{
	for (const struct node *child = from->first_child; child; child = child->next_sibling) {
		struct node *copy = child_of(calls, child->calls ? to : root, child->label);

		copy->calls += child->calls;
		copy->total_ns += child->total_ns;
		copy->self_ns += child->self_ns;
		root->total_ns += to == root ? child->total_ns : 0;
		copy_children(calls, child, copy, root);
	}
}

static int compare_nodes(const void *left, const void *right)
{
	const struct node *one = *(struct node *const *)left;
	const struct node *other = *(struct node *const *)right;

	if (one->total_ns != other->total_ns)
		return one->total_ns > other->total_ns ? -1 : 1;
	return strcmp(one->label->text, other->label->text);
}

static const struct stack *definition_of(struct report *report, const struct label *label)
{
	struct stack stack = { &label->function, .count = 1 };

	return label->function ? arena_copy(&report->arena, &stack, sizeof(stack)) : NULL;
}

static void write_children(struct report *report, const struct node *parent,
			   struct dictionary *functions)
{
	struct node **children = xcalloc(parent->children.count + 1, sizeof(void *));
	size_t count = 0;

	for (struct node *child = parent->first_child; child; child = child->next_sibling) {
		if (child->calls || child->total_ns)
			children[count++] = child;
	}
	qsort(children, count, sizeof(void *), compare_nodes);
	for (size_t i = 0; i < count; i++) {
		const struct node *node = children[i];
		struct function *function =
			DICTIONARY_GET(functions, struct function, KEY(node->label));

		TABLE_ADD(report, report->tables, { node->total_ns }, { node->self_ns },
			  { node->calls }, { parent->depth }, { .text = node->label->text });
		function->label = node->label;
		function->calls += node->calls;
		function->self_ns += node->self_ns;
		function->total_ns += function->activations++ ? 0 : node->total_ns;
		write_children(report, node, functions);
		function->activations--;
	}
	free(children);
}

static uint64_t write_functions(struct report *report, const struct dictionary *functions)
{
	static const struct column columns[] = {
		{ "self_ns", "SELF", .type = CELL_DURATION },
		{ "total_ns", "TOTAL", .type = CELL_DURATION },
		{ "calls", "CALLS", .type = CELL_COUNT },
		{ "name", "NAME", CELL_TEXT, .role = COLUMN_KEY },
		{ "definition", "DEFINED AT", .type = CELL_STACK },
		{ 0 },
	};
	struct table *table = report_table(report, "functions", "By self time", columns);
	uint64_t count = 0;

	FOR_EACH_VALUE(const struct function, function, functions) {
		TABLE_ADD(report, table, { function->self_ns }, { function->total_ns },
			  { function->calls }, { .text = function->label->text },
			  { .stack = definition_of(report, function->label) });
		count += function->calls;
	}
	table_sort(report, table);
	return count;
}

static bool is_flat(const struct node *root)
{
	for (const struct node *child = root->first_child; child; child = child->next_sibling) {
		if (child->first_child)
			return false;
	}
	return true;
}

static void write_calls(void *state, struct report *report)
{
	static const struct column columns[] = {
		{ "total_ns", "TOTAL", .type = CELL_DURATION },
		{ "self_ns", "SELF", .type = CELL_DURATION },
		{ "calls", "CALLS", .type = CELL_COUNT },
		{ "depth", NULL, .type = CELL_DEPTH },
		{ "name", "NAME", CELL_TEXT, .role = COLUMN_KEY },
		{ 0 },
	};
	struct table *tree = report_table(report, "tree", NULL, columns);
	size_t top = report->analysis->top;
	struct dictionary functions = { 0 };
	struct calls *calls = state;
	struct node root = { 0 };
	uint64_t count;

	copy_children(calls, &calls->root, &root, &root);
	write_children(report, &root, &functions);
	table_prune(report, tree, "total_ns",
		    top > SIZE_MAX / TREE_ROWS_PER_TOP ? top : top * TREE_ROWS_PER_TOP);
	count = write_functions(report, &functions);
	/* With no call inside another, the table of functions says all that the tree would. */
	tree->is_json_only = is_flat(&root);
	free_node(&root);
	dictionary_free(&functions);
	report->has_no_data = !count;
	report_total(report, "calls", count);
	report_total(report, "total_ns", root.total_ns);
	report_total(report, "unfinished", calls->unfinished);
	report_total(report, "overlapping", calls->overlapping);
	report->headline =
		report_format(report, "%s took %s.", report_count(report, count, "call", "calls"),
			      report_duration(report, root.total_ns));
	if (!calls->has_own_spans)
		report_note(
			report,
			"To see the program's functions, build it with -finstrument-functions; to see a library's, use --call.");
	if (calls->unfinished)
		report_note(report, "%s no end in the trace, so some times may be wrong.",
			    report_count(report, calls->unfinished, "call has", "calls have"));
	if (calls->stray_ends)
		report_note(report, "Left out: %s no beginning in the trace.",
			    report_count(report, calls->stray_ends, "call with", "calls with"));
	if (calls->overlapping)
		report_note(
			report,
			"%s overlapped others, changed threads or spanned a loss. Total times are right, but self times and the tree are approximate.",
			report_count(report, calls->overlapping, "span", "spans"));
}

static const struct analyzer analyzer = {
	.size = sizeof(struct calls),
	.classify = classify,
	.event = on_event,
	.unfinished = on_unfinished,
	.free = free_calls,
	.follows_spans_to_end = true,
};

/* Locks are taken so often that recording them would distort the rest. */
const struct report_kind calls_report = {
	.name = "calls",
	.analyzer = &analyzer,
	.write = write_calls,
	.patterns = "@functions,*_begin,*_end," THREAD_END_PATTERNS ",!@locks",
	.top = 8,
	.takes_any_events = true,
	.if_attached = "spans that had begun by then are missing",
};
