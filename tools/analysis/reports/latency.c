/* report latency: how long each kind of span takes, and its slowest instances. */
#include "tools/analysis/pass/fields.h"
#include "tools/analysis/reports/histogram.h"
#include "tools/analysis/tables/report.h"
#include "tools/print/json-event.h"
#include "tools/print/text-value.h"
#include "tools/text/format.h"

#define SLOWEST_KEPT 3
/* Further values of --by share one group for each span. */
#define MAX_GROUPS 100000

struct instance {
	uint64_t ns;
	int64_t begin;
	const struct thread *thread;
	const struct stack *stack;
	char *text;
	char *json;
};

struct group {
	const struct label *label;
	bool is_outside;
	struct preformatted value; /* of the field of --by; NULL texts if the span lacks it */
	struct histogram durations;
	struct instance slowest[SLOWEST_KEPT];
};

struct latencies {
	struct analysis *analysis;
	struct dictionary groups;
	struct map groups_by_label; /* a quicker way to them, without --by */
	struct buffer scratch;
	uint64_t half_spans;
	uint64_t reused_keys; /* these two are among those */
	uint64_t unended_requests;
	uint64_t requests_across_gaps;
	const char *reused_name; /* of the latest request whose key was used again */
	bool has_grouping_field;
};

static const struct ctf_value *grouping_value(const struct event *event, const char *name)
{
	const struct ctf_value *value = ctf_value_member(&event->span->fields, name);

	return value ? value : ctf_item_field(event->item, name);
}

static const char *as_text(struct latencies *latencies, const struct ctf_value *value,
			   void (*add)(struct buffer *, const struct ctf_value *))
{
	latencies->scratch.size = 0;
	add(&latencies->scratch, value);
	return dictionary_intern(&latencies->analysis->texts, latencies->scratch.data,
				 latencies->scratch.size);
}

static struct group *look_up_group(struct latencies *latencies, const struct event *event)
{
	const char *field = latencies->analysis->grouping_field;
	const struct ctf_value *value = field ? grouping_value(event, field) : NULL;
	struct buffer *key = &latencies->scratch;
	struct group *group;

	key->size = 0;
	buffer_add(key, &event->label, sizeof(void *));
	if (value)
		json_add_value(key, value);
	group = dictionary_find(&latencies->groups, key->data, key->size);
	if (group)
		return group;
	latencies->has_grouping_field |= value != NULL;
	if (latencies->groups.count >= MAX_GROUPS) {
		key->size = sizeof(void *);
		value = NULL;
	}
	group = dictionary_get(&latencies->groups, key->data, key->size, sizeof(*group));
	group->label = event->label;
	group->is_outside = event->class->span.is_outside;
	if (value)
		group->value =
			(struct preformatted){ as_text(latencies, value, text_add_value),
					       .json = as_text(latencies, value, json_add_value) };
	return group;
}

static struct group *group_of(struct latencies *latencies, const struct event *event)
{
	struct group **known;

	if (latencies->analysis->grouping_field)
		return look_up_group(latencies, event);
	known = map_get(&latencies->groups_by_label, KEY(event->label));
	return *known ?: (*known = look_up_group(latencies, event));
}

static char *describe(const struct event *event, void (*add)(struct buffer *, struct field_list))
{
	struct buffer text = { 0 };

	add(&text, event->label->function ? (struct field_list){ 0 } : fields_of_event(event));
	buffer_add_byte(&text, '\0');
	return text.data;
}

static void keep_if_slow(struct group *group, const struct event *event, uint64_t ns)
{
	struct instance *at = &group->slowest[SLOWEST_KEPT - 1];

	if (at->thread && ns <= at->ns)
		return;
	free(at->text);
	free(at->json);
	for (; at > group->slowest && (!at[-1].thread || ns > at[-1].ns); at--)
		*at = at[-1];
	*at = (struct instance){ ns,
				 event->span->begin,
				 event->span->thread,
				 event->span->stack,
				 describe(event, fields_add_text),
				 describe(event, fields_add_json) };
}

static void on_event(void *state, const struct event *event)
{
	struct latencies *latencies = state;
	struct group *group;

	if (event->class->role != SPAN_END || !event->is_counted)
		return;
	if (!event->span) {
		latencies->half_spans += !event->class->span.is_outside;
		return;
	}
	latencies->requests_across_gaps += event->span->head.crosses_gap;
	group = group_of(latencies, event);
	histogram_add(&group->durations, span_elapsed(event->span, event->time));
	keep_if_slow(group, event, span_elapsed(event->span, event->time));
}

static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);
	struct latencies *latencies = state;

	if (!span->is_counted || span_never_ends(span) || span->head.is_outside)
		return;
	latencies->half_spans++;
	latencies->reused_keys += span->head.is_replaced;
	latencies->unended_requests += span->head.is_request && !span->head.is_replaced;
	if (span->head.is_replaced)
		latencies->reused_name = span->label->text;
	(void)is_last;
}

static void free_latencies(void *state)
{
	struct latencies *latencies = state;

	FOR_EACH_VALUE(struct group, group, &latencies->groups) {
		map_free(&group->durations.buckets);
		for (size_t j = 0; j < SLOWEST_KEPT; j++) {
			free(group->slowest[j].text);
			free(group->slowest[j].json);
		}
	}
	dictionary_free(&latencies->groups);
	map_free(&latencies->groups_by_label);
	free(latencies->scratch.data);
}

static const struct preformatted *preformat(struct report *report, const char *text,
					    const char *json)
{
	return text ? arena_copy(&report->arena, &(struct preformatted){ text, .json = json },
				 sizeof(struct preformatted)) :
		      NULL;
}

static const struct preformatted *draw(struct report *report, const struct histogram *histogram)
{
	struct buffer bars = { 0 };
	struct buffer json = { 0 };

	histogram_add_bars(&bars, histogram);
	histogram_add_json(&json, histogram);
	return arena_copy(&report->arena,
			  &(struct preformatted){ format_move_to(&report->arena, &bars),
						  format_move_to(&report->arena, &json),
						  histogram },
			  sizeof(struct preformatted));
}

/* The program's own spans come before libc's, many of which only wait for work. Time off the
 * processor is inside both, and comes last. */
static int compare_groups(const void *left, const void *right)
{
	const struct group *one = *(struct group *const *)left;
	const struct group *other = *(struct group *const *)right;

	if (one->is_outside != other->is_outside)
		return one->is_outside ? 1 : -1;
	if (!one->label->call != !other->label->call)
		return one->label->call ? 1 : -1;
	if (one->durations.total != other->durations.total)
		return one->durations.total > other->durations.total ? -1 : 1;
	return dictionary_index(one) < dictionary_index(other) ? -1 : 1;
}

static void add_tables(struct report *report)
{
	const char *by = report->analysis->grouping_field;
	const struct column span_columns[] = {
		{ "total_ns", "TOTAL", .type = CELL_DURATION },
		{ "count", "COUNT", .type = CELL_COUNT },
		{ "min_ns", "MIN", CELL_DURATION, .role = COLUMN_MINIMUM },
		{ "p50_ns", "P50", CELL_DURATION, .role = COLUMN_AVERAGE },
		{ "p99_ns", "P99", CELL_DURATION, .role = COLUMN_AVERAGE },
		{ "max_ns", "MAX", CELL_DURATION, .role = COLUMN_MAXIMUM },
		{ "histogram", "MIN TO MAX", .type = CELL_PREFORMATTED },
		{ "name", "SPAN", CELL_TEXT, .role = COLUMN_KEY },
		{ "by", by, CELL_PREFORMATTED, .role = COLUMN_KEY },
		{ 0 },
	};
	static const struct column instance_columns[] = {
		{ "duration_ns", "TOOK", .type = CELL_DURATION },
		{ "begin_ns", "AT", .type = CELL_TIME },
		{ "thread", "THREAD", .type = CELL_THREAD },
		{ "name", "SPAN", .type = CELL_TEXT },
		{ "fields", "FIELDS", .type = CELL_PREFORMATTED },
		{ "stack", "BEGAN AT", .type = CELL_STACK },
		{ 0 },
	};

	report_table(report, "spans", NULL,
		     arena_copy(&report->arena, span_columns, sizeof(span_columns)));
	report_table(report, "slowest", "Slowest instances", instance_columns);
}

static void write_group(struct report *report, const struct group *group)
{
	const struct histogram *durations = &group->durations;

	TABLE_ADD(report, report->tables, { durations->total }, { durations->count },
		  { durations->min }, { histogram_percentile(durations, 50) },
		  { histogram_percentile(durations, 99) }, { durations->max },
		  { .preformatted = draw(report, durations) }, { .text = group->label->text },
		  { .preformatted = preformat(report, group->value.text, group->value.json) });
	for (const struct instance *at = group->slowest;
	     at < group->slowest + SLOWEST_KEPT && at->thread; at++)
		TABLE_ADD(report, report->tables->next, { at->ns }, { at->begin },
			  { .thread = at->thread }, { .text = group->label->text },
			  { .preformatted = preformat(report, at->text, at->json) },
			  { .stack = at->stack });
}

static void note_requests(struct report *report, const struct latencies *latencies)
{
	if (latencies->unended_requests)
		report_note(report, "Of those, %s no TRACEPOINT_END in the trace.",
			    report_count(report, latencies->unended_requests, "request has",
					 "requests have"));
	if (latencies->reused_keys)
		report_note(
			report,
			"%s used again while still open, as in %s. The next end went to the newer request, so its time may be wrong.",
			report_count(report, latencies->reused_keys, "key was", "keys were"),
			latencies->reused_name);
	if (latencies->requests_across_gaps)
		report_note(
			report,
			"%s open while events were lost or the session's rules changed. If keys are reused, some may have got a later request's end.",
			report_count(report, latencies->requests_across_gaps, "request was",
				     "requests were"));
}

/* A percentile of unlike spans together would hide a rare kind that is slow. */
static void add_worst(struct report *report, const char *key, struct group *const *groups,
		      size_t count, unsigned int percent)
{
	const struct group *worst = NULL;
	uint64_t worst_ns = 0;

	for (size_t i = 0; i < count; i++) {
		const struct histogram *durations = &groups[i]->durations;
		uint64_t ns =
			percent < 100 ? histogram_percentile(durations, percent) : durations->max;

		if (!worst || ns > worst_ns) {
			worst = groups[i];
			worst_ns = ns;
		}
	}
	if (!worst)
		return report_unknown_total(report, key, "the trace has no whole spans");
	report_total(report, key, worst_ns)->remark =
		report_format(report, "in %s%s%s", worst->label->text,
			      worst->value.text ? " with " : "", worst->value.text ?: "");
}

static void write_latency(void *state, struct report *report)
{
	const struct latencies *latencies = state;
	const struct analysis *analysis = report->analysis;
	size_t count = latencies->groups.count;
	struct group **groups =
		arena_copy(&report->arena, latencies->groups.values, count * sizeof(void *));
	uint64_t spans = 0, total_ns = 0;

	add_tables(report);
	qsort(groups, count, sizeof(void *), compare_groups);
	for (size_t i = 0; i < count; i++) {
		write_group(report, groups[i]);
		spans += groups[i]->durations.count;
		total_ns += groups[i]->durations.total;
	}
	for (struct table *table = report->tables; table; table = table->next)
		table->shown = table->count < analysis->top ? table->count : analysis->top;
	report_total(report, "spans", spans);
	report_total(report, "half_spans", latencies->half_spans);
	report_total(report, "unended_requests", latencies->unended_requests);
	report_total(report, "reused_keys", latencies->reused_keys);
	report_total(report, "total_ns", total_ns);
	add_worst(report, "p50_ns", groups, count, 50);
	add_worst(report, "p90_ns", groups, count, 90);
	add_worst(report, "p95_ns", groups, count, 95);
	add_worst(report, "p99_ns", groups, count, 99);
	add_worst(report, "max_ns", groups, count, 100);
	report->has_no_data = !spans && !latencies->half_spans;
	report->headline =
		spans ? report_format(report, "%s in %s.",
				      report_count(report, spans, "span", "spans"),
				      report_count(report, count, "group", "groups")) :
			"The trace has no whole spans. They come from TRACEPOINT_SPAN, --call and the libc calls that may block.";
	if (latencies->half_spans)
		report_note(report, "Left out: %s only one half in the trace.",
			    report_count(report, latencies->half_spans, "span with", "spans with"));
	note_requests(report, latencies);
	if (spans && analysis->grouping_field && !latencies->has_grouping_field)
		report_note(
			report,
			"No span has the field \"%s\" of --by; the slowest instances show their fields.",
			analysis->grouping_field);
	if (count > MAX_GROUPS)
		report_note(
			report,
			"There were too many values to keep apart, so the later ones are grouped under \"-\".");
}

static const struct analyzer analyzer = {
	.size = sizeof(struct latencies),
	.classify = classify_spans,
	.event = on_event,
	.unfinished = on_unfinished,
	.free = free_latencies,
	.follows_spans_to_end = true,
};

const struct report_kind latency_report = {
	.name = "latency",
	.analyzer = &analyzer,
	.write = write_latency,
	.patterns = "*_begin,*_end",
	.top = 8,
	.frames = 2,
	.takes_any_events = true,
	.if_attached = "spans that had begun by then are missing",
};
