#include "tools/filter/compile.h"

#include "tools/filter/filter.h"

static void add_step(struct buffer *code, const struct filter_node *node)
{
	struct lttctf_filter_step step = {
		.op = node->is_negative ? LTTCTF_OP_NEGATIVE : node->op,
		.text_length = node->text ? strlen(node->text) : 0,
		.operand = node->magnitude,
	};

	if (node->op == LTTCTF_OP_REAL)
		memcpy(&step.operand, &node->real, sizeof(node->real));
	buffer_add(code, &step, sizeof(step));
	if (node->text)
		buffer_add_text(code, node->text);
}

char *filter_compile(const char *expression, struct buffer *code)
{
	struct filter filter = { 0 };
	char *error = filter_add(&filter, expression);
	int depth = 0;

	if (!error && filter_has_op(&filter, LTTCTF_OP_DURATION))
		error = xstrdup(
			"a span is recorded before its $duration is known; give that filter to print or "
			"report, or use --snapshot-on with --longer-than");
	for (size_t i = 0; !error && i < filter.count; i++) {
		depth += lttctf_filter_stack_effect(filter.nodes[i].op);
		if (depth > LTTCTF_FILTER_MAX_DEPTH || i == LTTCTF_FILTER_MAX_STEPS)
			error = xformat("a filter that runs in a program may have %d operands and "
					"operators, and %d operands waiting at once; simplify it",
					LTTCTF_FILTER_MAX_STEPS, LTTCTF_FILTER_MAX_DEPTH);
		add_step(code, &filter.nodes[i]);
	}
	filter_free(&filter);
	return error;
}
