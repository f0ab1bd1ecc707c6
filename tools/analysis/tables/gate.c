#include "tools/analysis/tables/gate.h"

#include <signal.h>

#include "tools/analysis/tables/compare.h"
#include "tools/common/message.h"
#include "tools/common/nearest.h"
#include "tools/common/units.h"
#include "tools/filter/match.h"

#define UNDECIDED "--fail-if cannot be decided"

enum view { VIEW_NOW, VIEW_CHANGE, VIEW_PERCENT, VIEW_BASELINE, VIEWS };

static const char *const prefixes[VIEWS] = { "", "change.", "percent.", "baseline." };

/* A name in an expression, such as change.bytes. */
struct reference {
	const struct total *total; /* NULL if there is none of that name */
	enum view view;
	char *name;
};

/* Moves `*at` from a field to its last member. The caller frees the name. */
static struct reference read_reference(const struct filter *filter, size_t *at,
				       const struct report *report)
{
	struct reference reference = { .name = xstrdup(filter->nodes[*at].text) };

	while (*at + 1 < filter->count && filter->nodes[*at + 1].op == LTTCTF_OP_MEMBER) {
		char *longer = xformat("%s.%s", reference.name, filter->nodes[++*at].text);

		free(reference.name);
		reference.name = longer;
	}
	for (enum view view = VIEW_CHANGE; view < VIEWS; view++) {
		if (strncasecmp(reference.name, prefixes[view], strlen(prefixes[view])) == 0)
			reference.view = view;
	}
	reference.total =
		report_find_total(report, reference.name + strlen(prefixes[reference.view]));
	return reference;
}

static char *describe_misspelling(const char *name, const struct report *report)
{
	struct nearest nearest = { 0 };
	struct buffer all = { 0 };
	char *message;

	for (size_t i = 0; i < report->total_count; i++) {
		for (enum view view = 0; view < VIEWS; view++) {
			char *real = xformat("%s%s", prefixes[view], report->totals[i].key);

			nearest_consider(&nearest, name, real);
			free(real);
		}
		buffer_add_text(&all, i ? ", " : "it has ");
		buffer_add_text(&all, report->totals[i].key);
	}
	buffer_add_byte(&all, '\0');
	message = nearest_message(
		&nearest, xformat("report %s has no total \"%s\"", report->kind, name), all.data);
	nearest_free(&nearest);
	free(all.data);
	return message;
}

static enum filter_unit unit_of(const struct reference *reference)
{
	enum cell_type type = signed_type(reference->total->type);

	if (reference->view == VIEW_PERCENT)
		return FILTER_NO_UNIT;
	return type == CELL_SIGNED_BYTES    ? FILTER_BYTES :
	       type == CELL_SIGNED_DURATION ? FILTER_NANOSECONDS :
					      FILTER_NO_UNIT;
}

/* 10M is ten minutes, and no size would ever be more than that. */
static char *check_unit(const struct reference *reference, const struct filter *filter,
			size_t first, size_t last)
{
	static const char *const examples[] = { [FILTER_NO_UNIT] = "a plain number",
						[FILTER_NANOSECONDS] = "a time such as 50ms",
						[FILTER_BYTES] = "a size such as 10MiB" };
	const struct filter_node *nodes = filter->nodes;
	enum filter_unit unit = FILTER_NO_UNIT;

	if (first && last + 1 < filter->count && nodes[last + 1].op >= LTTCTF_OP_EQUAL)
		unit = nodes[first - 1].unit;
	else if (last + 2 < filter->count && nodes[last + 2].op >= LTTCTF_OP_EQUAL)
		unit = nodes[last + 1].unit;
	if (!unit || unit == unit_of(reference))
		return NULL;
	return xformat("%s is compared with %s; give %s", reference->name,
		       unit == FILTER_BYTES ? "a size" : "a time", examples[unit_of(reference)]);
}

static char *check_reference(const struct filter *filter, size_t *at, const struct report *report,
			     bool has_baseline)
{
	size_t first = *at;
	struct reference reference = read_reference(filter, at, report);
	char *problem;

	if (!reference.total)
		problem = describe_misspelling(reference.name, report);
	else if (reference.view != VIEW_NOW && !has_baseline)
		problem = xformat("%s needs --baseline TRACE", reference.name);
	else
		problem = check_unit(&reference, filter, first, *at);
	free(reference.name);
	return problem;
}

char *gate_check(const char *expression, const struct report *report, bool has_baseline)
{
	struct filter filter = { 0 };
	char *problem = filter_add(&filter, expression);
	char *message;

	for (size_t at = 0; !problem && at < filter.count; at++) {
		enum lttctf_filter_op op = filter.nodes[at].op;

		if (op == LTTCTF_OP_FIELD)
			problem = check_reference(&filter, &at, report, has_baseline);
		else if (op == LTTCTF_OP_BIT_AND || (op < LTTCTF_OP_NOT && op > LTTCTF_OP_REAL))
			problem = xstrdup(
				"it compares only totals and numbers; to choose events, use -e or --filter");
	}
	if (!problem && !filter_has_op(&filter, LTTCTF_OP_FIELD))
		problem = xformat("it names no total, as '%s > 0' does", report->totals->key);
	message = problem ? xformat("--fail-if '%.100s': %s", expression, problem) : NULL;
	filter_free(&filter);
	free(problem);
	return message;
}

/* Returns NULL, or why the trace cannot tell. */
static const char *find_doubt(const struct reference *reference, struct report *report)
{
	const struct total *total = reference->total;
	const struct total *before;

	if (reference->view != VIEW_BASELINE && total->number == UNKNOWN_FIGURE)
		return total->remark ?: "the trace does not tell";
	if (!total->number && reference->view != VIEW_BASELINE && report->is_estimate)
		return "allocations were sampled, and none of the samples counts for it";
	if (reference->view == VIEW_NOW || total->before != UNKNOWN_FIGURE)
		return NULL;
	before = report_find_total(report->baseline, total->key);
	return report_format(report, "in the baseline, %s",
			     before && before->remark ? before->remark : "the trace does not tell");
}

/* With all its digits too, since a rounded figure may look equal to its bound. */
static const char *exact_figure(struct report *report, enum cell_type type, uint64_t number)
{
	const char *text = report_figure(report, type, number);

	if (!strchr(text, '.'))
		return text;
	return report_format(report, "%s (%.16g)", text, figure_value(type, number));
}

static const char *describe_value(const struct reference *reference, struct report *report)
{
	const struct total *total = reference->total;
	const char *now = exact_figure(report, total->type, total->number);

	if (total->remark)
		now = report_format(report, "%s, %s", now, total->remark);
	if (reference->view == VIEW_NOW)
		return report_format(report, "%s is %s", total->key, now);
	if (reference->view == VIEW_BASELINE)
		return report_format(report, "%s was %s", total->key,
				     exact_figure(report, total->type, total->before));
	return report_format(report, "%s went from %s to %s", total->key,
			     exact_figure(report, total->type, total->before), now);
}

static struct filter_node value_of(const struct reference *reference, uint64_t margin)
{
	struct total raised = *reference->total;
	const struct total *total = &raised;
	double value;

	raised.number += margin;
	value = figure_value(total->type,
			     reference->view == VIEW_BASELINE ? total->before : total->number);
	if (reference->view == VIEW_PERCENT)
		value = total_percent_change(total);
	else if (reference->view == VIEW_CHANGE)
		value -= figure_value(total->type, total->before);
	return (struct filter_node){ LTTCTF_OP_REAL, .real = value };
}

/* Each name is replaced by its value, so that the filter needs no event. */
enum verdict gate_judge(const char *expression, struct report *report)
{
	struct filter filter = { 0 }, bound = { 0 }, raised = { 0 };
	enum verdict verdict = VERDICT_PASS;
	const struct total *incomplete = NULL;
	bool has_margins = true;
	const char *values = "";

	free(filter_add(&filter, expression));
	bound.nodes = arena_alloc(&report->arena, filter.count * sizeof(*bound.nodes));
	raised.nodes = arena_alloc(&report->arena, filter.count * sizeof(*bound.nodes));
	for (size_t at = 0; verdict == VERDICT_PASS && at < filter.count; at++) {
		struct reference reference;
		const char *doubt, *value;

		bound.nodes[bound.count++] = raised.nodes[raised.count++] = filter.nodes[at];
		if (filter.nodes[at].op != LTTCTF_OP_FIELD)
			continue;
		reference = read_reference(&filter, &at, report);
		doubt = reference.total ? find_doubt(&reference, report) : "this report lacks it";
		if (doubt) {
			say(UNDECIDED ", because %s is unknown: %s", reference.name, doubt);
			verdict = VERDICT_UNKNOWN;
		} else {
			bound.nodes[bound.count - 1] = value_of(&reference, 0);
			raised.nodes[raised.count - 1] =
				value_of(&reference, reference.total->margin);
			has_margins &= !reference.total->may_be_more || reference.total->margin;
			incomplete = reference.total->may_be_more ? reference.total : incomplete;
			value = describe_value(&reference, report);
			if (!strstr(values, value))
				values = report_format(report, "%s%s%s", values,
						       *values ? "; " : "", value);
		}
		free(reference.name);
	}
	if (verdict == VERDICT_PASS && filter_matches(&bound, NULL, NULL)) {
		say("--fail-if '%s' holds: %s", expression, values);
		verdict = VERDICT_FAIL;
	} else if (verdict == VERDICT_PASS && incomplete &&
		   (!has_margins || filter_matches(&raised, NULL, NULL))) {
		say(UNDECIDED ", because %s may be more: %s", incomplete->key, incomplete->remark);
		verdict = VERDICT_UNKNOWN;
	}
	filter_free(&filter);
	return verdict;
}

/* These are how a server is stopped. */
static bool asks_to_end(int signal_number)
{
	return signal_number == SIGINT || signal_number == SIGTERM || signal_number == SIGHUP;
}

/* The program is the first process, in the last image that it had. */
static bool say_if_program_failed(const struct analysis *analysis, const char *where)
{
	const struct process *program = NULL;
	const struct ctf_process_end *end;

	FOR_EACH_VALUE(const struct process, process, &analysis->processes) {
		if (!program || process->predecessor == program)
			program = process;
	}
	end = program ? program->end : NULL;
	if (!end || end->state < CTF_EXITED || !end->number ||
	    (end->state == CTF_KILLED && asks_to_end(end->number)))
		return false;
	say(UNDECIDED ", because %s%s %s %d", where, program->name,
	    end->state == CTF_EXITED ? "exited with status" : "was killed by signal", end->number);
	return true;
}

static bool has_only_zeros(const struct report *report)
{
	for (size_t i = 0; i < report->total_count; i++) {
		if (report->totals[i].number && report->totals[i].number != UNKNOWN_FIGURE)
			return false;
	}
	return true;
}

static bool has_whole_run(const struct report *report, bool is_baseline)
{
	if (say_if_program_failed(report->analysis, is_baseline ? "in the baseline " : ""))
		return false;
	if (report->has_no_data)
		say(UNDECIDED " from this %s. %s", is_baseline ? "baseline" : "trace",
		    report->shortfall.has_none ? report->notes[0] : report->headline);
	return !report->has_no_data;
}

bool gate_trusts(const struct report *report, const struct caveats *caveats)
{
	if (!has_whole_run(report, false) ||
	    (report->baseline && !has_whole_run(report->baseline, true)))
		return false;
	if (has_only_zeros(report) &&
	    choices_leave_out_needs(report->analysis->selection, report->kind)) {
		say(UNDECIDED ", because -e leaves out %s", choices_advice(report->kind));
		return false;
	}
	if (!caveats->is_partial)
		return true;
	say(UNDECIDED ", because events are missing or repeated; the report says which");
	return false;
}
