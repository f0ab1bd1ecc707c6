/* The paragraphs of report why. */
#include <sys/param.h>

#include "tools/analysis/reports/why.h"

/* Unless --top asks for more. */
#define SUBJECT_LINES 5
#define PROGRAM_LINES 8
#define HOLDER_LINES 3
/* A cause below this share of the whole gets no line. Those of a holder must be larger. */
#define SMALLEST_SHARE 100
#define SMALLEST_HOLDER_SHARE 20

static const char *phrase_of(struct report *report, const struct reason *reason)
{
	if (!reason->stack)
		return reason->phrase;
	return report_format(report, "%s%.*s", reason->phrase,
			     (int)strlen(reason->before_stack) - 1, reason->before_stack);
}

/* Where a process waited for a child says little beside the child's command. */
static struct reason as_shown(struct reason reason)
{
	if (reason.holder && !reason.relation && reason.holder == &reason.holder->process->main)
		reason.stack = NULL;
	return reason;
}

static const char *introduce_holder(struct report *report, const struct reason *reason)
{
	const char *name = report_thread(report, reason->holder->thread);

	if (!reason->relation)
		return "";
	if (reason->holders > 1)
		name = report_format(report, "%s and %s", name,
				     report_count(report, reason->holders - 1, "other", "others"));
	return report_format(report, "%s %s%s", reason->relation, name,
			     reason->of_holder.count ? ", " : "");
}

static void add_holder(struct report *report, struct table *table, const struct reason *wait,
		       uint64_t whole_ns, int indent)
{
	const struct reasons *reasons = &wait->of_holder;
	bool shows_all = report->analysis->top == SIZE_MAX;

	if (!wait->holder)
		return;
	if (!reasons->count && wait->relation)
		report_sentence(
			report, table,
			report_format(report, "%*s%s", indent, "", introduce_holder(report, wait)),
			NULL);
	for (size_t i = 0; i < reasons->count; i++) {
		struct reason reason = as_shown(reasons->items[i]);

		if (i && !shows_all &&
		    (i == HOLDER_LINES || reason.ns < whole_ns / SMALLEST_HOLDER_SHARE))
			break;
		report_sentence(report, table,
				report_format(report, "%*s%s%s %s %s", indent, "",
					      i ? "" : introduce_holder(report, wait),
					      i ? "and" : "which spent",
					      report_duration(report, reason.ns),
					      phrase_of(report, &reason)),
				reason.stack);
		add_holder(report, table, &reason, whole_ns, indent + 2);
	}
}

static void add_share(struct report *report, struct table *table, uint64_t ns, uint64_t whole_ns,
		      const char *text, const struct stack *stack)
{
	TABLE_ADD(
		report, table, { .text = report_duration(report, ns) },
		{ .text = report_format(report, "%.0f%%", 100.0 * (double)ns / (double)whole_ns) },
		{ .text = text }, { .stack = stack });
}

static void add_reasons(struct report *report, struct table *table, const struct reasons *reasons,
			size_t lines)
{
	size_t top = report->analysis->top;
	uint64_t left = reasons->ns;
	size_t shown = 0;

	for (; shown < reasons->count; shown++) {
		struct reason reason = as_shown(reasons->items[shown]);

		if (shown && top != SIZE_MAX &&
		    (shown == MAX(lines, top) || reason.ns < reasons->ns / SMALLEST_SHARE))
			break;
		add_share(report, table, reason.ns, reasons->ns, phrase_of(report, &reason),
			  reason.stack);
		if (!shown || top == SIZE_MAX || reason.ns >= reasons->ns / SMALLEST_HOLDER_SHARE)
			add_holder(report, table, &reason, reasons->ns, 0);
		left -= reason.ns;
	}
	if (left && left >= reasons->ns / SMALLEST_SHARE)
		add_share(report, table, left, reasons->ns,
			  report_count(report, reasons->count - shown,
				       "smaller cause; --top 0 shows all",
				       "smaller causes; --top 0 shows all"),
			  NULL);
}

static const char *place_of_span(struct report *report, const struct subject *subject,
				 const char *thread)
{
	if (!subject->is_request || subject->has_overlapped)
		return report_format(report, " on %s", thread);
	if (!subject->ender || subject->ender == subject->history)
		return report_format(report, ", begun by %s", thread);
	return report_format(report, ", from %s to %s", thread,
			     report_thread(report, subject->ender->thread));
}

static const char *title_of(struct report *report, const struct subject *subject)
{
	const char *duration =
		report_format(report, "%s%s", subject->began_earlier ? "at least " : "",
			      report_duration(report, subject->end - subject->begin));
	const char *thread = report_thread(report, subject->history->thread);
	const char *fields = subject->fields_text;
	const char *time =
		report_duration(report, MAX(0, subject->begin - report->analysis->trace_start));

	switch (subject->type) {
	case SUBJECT_SPAN:
		return report_format(report,
				     subject->is_finished ? "%s%s%s%s took %s%s" :
							    "%s%s%s%s had not ended after %s%s",
				     subject->name, *fields ? "(" : "", fields, *fields ? ")" : "",
				     duration, place_of_span(report, subject, thread));
	case SUBJECT_STALL:
		return report_format(report,
				     subject->is_finished ?
					     "%s took %s between two waits for work, from +%s" :
					     "%s had been busy for %s at the end, from +%s",
				     thread, duration, time);
	default:
		return report_format(report,
				     subject->is_finished ?
					     "A reply from %s took %s to reach %s, from +%s" :
					     "No reply from %s came in %s to %s, from +%s",
				     subject->name, duration, thread, time);
	}
}

void why_write_subject(struct report *report, const struct subject *subject,
		       const struct reasons *reasons)
{
	struct table *table = report_paragraph(report, title_of(report, subject));

	table->subject =
		(struct table_subject){ subject->history->thread,
					subject->type == SUBJECT_SPAN ? subject->name : NULL,
					subject->begin, subject->end };
	add_reasons(report, table, reasons,
		    subject->stages.track.count ? PROGRAM_LINES : SUBJECT_LINES);
}

static const char *title_of_program(struct report *report, const struct program *program)
{
	const char *name = report_thread(report, program->root->thread);
	const char *duration = report_duration(report, program->reasons.ns);

	if (program->only_waits)
		return report_format(report, "%s did nothing but wait for %s", name, duration);
	if (!program->is_sum)
		return report_format(
			report,
			program->root->has_exited && !program->root->thread->process->is_attached &&
					program->root->begin >= report->analysis->begin &&
					!analysis_lacks_first_chunk(report->analysis) ?
				"%s took %s" :
				"%s was watched for %s",
			name, duration);
	if (program->processes > 1)
		name = report_format(report, "%s and %s", name,
				     report_count(report, program->processes - 1, "other process",
						  "other processes"));
	return report_format(
		report, "%s worked for %s in %s%s", name, duration,
		report_duration(report, program->elapsed_ns),
		program->threads > 1 ?
			report_format(report, ", adding up %s",
				      report_count(report, program->threads, "thread", "threads")) :
			"");
}

static const char *list_idle_calls(struct report *report, const struct reasons *idle)
{
	struct dictionary calls = { 0 };
	const char *text;
	char *list;

	for (size_t i = 0; i < idle->count; i++) {
		const struct reason *reason = &idle->items[i];
		const char *call =
			(reason->activity ? reason->activity->call : NULL) ?: reason->name;

		dictionary_intern(&calls, call, strlen(call));
	}
	list = choices_list_names(&calls);
	text = report_format(report, " in %s; --top 0 shows where.", list);
	free(list);
	dictionary_free(&calls);
	return text;
}

void why_write_program(struct report *report, const struct program *program)
{
	bool shows_idle = report->analysis->top > PROGRAM_LINES;
	struct table *idle;

	add_reasons(report, report_paragraph(report, title_of_program(report, program)),
		    &program->reasons, PROGRAM_LINES);
	if (!program->idle.ns)
		return;
	idle = report_paragraph(
		report, report_format(report, "Left out as idle: %s%s",
				      report_duration(report, program->idle.ns),
				      shows_idle ? "" : list_idle_calls(report, &program->idle)));
	if (shows_idle)
		add_reasons(report, idle, &program->idle, PROGRAM_LINES);
}
