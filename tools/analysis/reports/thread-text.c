#include "tools/analysis/reports/thread-text.h"

#include "tools/text/format.h"

const char *report_thread(struct report *report, const struct thread *thread)
{
	struct buffer text = { 0 };

	cell_add_text(&text, report->analysis, CELL_THREAD, (union cell){ .thread = thread }, 0);
	return format_move_to(&report->arena, &text);
}

const char *report_wait(struct report *report, const struct thread *thread,
			const struct thread_wait *wait)
{
	struct buffer text = { 0 };

	thread_wait_add_text(&text, thread, wait);
	return format_move_to(&report->arena, &text);
}

const struct stack *report_above_libc(struct report *report, const struct stack *stack)
{
	struct stack above;

	if (!stack || !stack->count)
		return NULL;
	above = stack_above_libc(stack);
	return arena_copy(&report->arena, &above, sizeof(above));
}

struct table *report_paragraph(struct report *report, const char *title)
{
	static const struct column columns[] = {
		{ "time", "TIME", .type = CELL_TEXT },
		{ "share", "SHARE", .type = CELL_TEXT },
		{ "cause", "CAUSE", .type = CELL_TEXT },
		{ "stack", "STACK", .type = CELL_STACK },
		{ 0 },
	};
	struct table *table =
		report_table(report, "text", report->headline ? title : NULL, columns);

	report->headline = report->headline ?: title;
	table->is_prose = true;
	return table;
}

void report_sentence(struct report *report, struct table *paragraph, const char *text,
		     const struct stack *stack)
{
	TABLE_ADD(report, paragraph, { .text = "" }, { .text = "" }, { .text = text },
		  { .stack = stack });
}
