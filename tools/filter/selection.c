#include "tools/filter/selection.h"

#include "liblttctf/shared/glob.h"
#include "liblttctf/shared/usdt-name.h"
#include "tools/common/message.h"
#include "tools/common/nearest.h"
#include "tools/filter/check.h"

static bool pattern_matches(const struct pattern *pattern, const struct ctf_event_class *class)
{
	struct span_class name = span_class_of(class);
	size_t length = lttctf_usdt_glob_length(pattern->text, strlen(pattern->text));

	if (pattern->group != LTTCTF_GROUP_NONE)
		return class->uri && strcmp(class->uri, pattern_group_uri(pattern->group)) == 0;
	return lttctf_glob_match(pattern->text, length, name.text, strlen(name.text)) ||
	       lttctf_glob_match(pattern->text, length, name.text, name.length);
}

bool selection_wants(const struct selection *selection, const struct ctf_event_class *class)
{
	bool has_inclusions = false;
	bool is_included = false;

	for (size_t i = 0; i < selection->patterns.count; i++) {
		const struct pattern *pattern = &selection->patterns.items[i];
		bool matches = pattern_matches(pattern, class);

		if (matches && pattern->excludes)
			return false;
		has_inclusions |= !pattern->excludes;
		is_included |= matches;
	}
	return is_included || !has_inclusions;
}

static bool can_match(const struct pattern *pattern, const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_metadata *metadata = set->traces[i]->metadata;

		for (size_t j = 0; metadata && j < metadata->event_count; j++) {
			if (pattern_matches(pattern, &metadata->events[j].class))
				return true;
		}
	}
	return false;
}

static void consider_events(struct nearest *nearest, const char *typed,
			    const struct ctf_metadata *metadata)
{
	for (size_t i = 0; metadata && i < metadata->event_count; i++) {
		struct span_class name = span_class_of(&metadata->events[i].class);
		char *span = must_have(strndup(name.text, name.length));

		nearest_consider(nearest, typed, span);
		nearest_consider(nearest, typed, name.text);
		free(span);
	}
}

char *selection_pattern_problem(const struct pattern *pattern, const struct ctf_trace_set *set,
				const char *advice)
{
	struct nearest nearest = { 0 };
	char *message;

	if (pattern->excludes || can_match(pattern, set))
		return NULL;
	for (size_t i = 0; pattern->group == LTTCTF_GROUP_NONE && i < set->count; i++) {
		if (!set->traces[i]->model)
			consider_events(&nearest, pattern->text, set->traces[i]->metadata);
	}
	message = nearest_message(&nearest, xformat("no event matched \"%s\"", pattern->text),
				  advice);
	nearest_free(&nearest);
	return message;
}

/* Takes a message to free. Returns whether there was one. */
static bool say_problem(char *problem)
{
	if (!problem)
		return false;
	say("%s", problem);
	free(problem);
	return true;
}

static bool names_field_of(const struct filter *filter, const struct ctf_event_class *class)
{
	for (size_t i = 0; i < filter->count; i++) {
		if (filter->nodes[i].op == LTTCTF_OP_FIELD &&
		    ctf_field_index(class->fields, filter->nodes[i].text) >= 0)
			return true;
	}
	return false;
}

static struct wanted_spans wanted_spans_of(const struct selection *selection,
					   const struct ctf_metadata *metadata,
					   struct wanted_spans found)
{
	for (size_t i = 0; metadata && i < metadata->event_count; i++) {
		const struct ctf_event_class *class = &metadata->events[i].class;
		struct span_class span = span_class_of(class);

		if (!span.role || !selection_wants(selection, class))
			continue;
		found.exist = true;
		found.have_ids |= span.id >= 0;
		found.are_filtered_at_end |=
			filter_has_op(&selection->filter, LTTCTF_OP_DURATION) ||
			(span.role == SPAN_END && names_field_of(&selection->filter, class));
	}
	return found;
}

struct wanted_spans selection_wanted_spans(const struct selection *selection,
					   const struct ctf_trace_set *set)
{
	struct wanted_spans found = { 0 };

	for (size_t i = 0; i < set->count; i++)
		found = wanted_spans_of(selection, set->traces[i]->metadata, found);
	return found;
}

bool selection_check(struct selection *selection, const struct ctf_trace_set *set)
{
	size_t unmatched = 0;
	size_t inclusions = 0;

	for (size_t i = 0; i < selection->patterns.count; i++) {
		const struct pattern *pattern = &selection->patterns.items[i];

		inclusions += !pattern->excludes;
		unmatched += say_problem(selection_pattern_problem(
			pattern, set, "`lttctf check` lists the events of a trace"));
	}
	filter_resolve_names(&selection->filter, set);
	if (say_problem(filter_field_problem(
		    &selection->filter, set,
		    "`lttctf print --json` shows the fields, and a string needs quotes")))
		return false;
	filter_say_impossible(&selection->filter, set);
	if (filter_has_op(&selection->filter, LTTCTF_OP_DURATION) &&
	    !selection_wanted_spans(selection, set).exist)
		say("a comparison with $duration can never hold: none of these events is a span");
	return !unmatched || unmatched < inclusions;
}

const struct filtered_class *selection_class_of(struct selection *selection,
						const struct ctf_item *item)
{
	void **slot = class_cache_shared_slot(&selection->classes, item);

	if (!*slot) {
		struct span_class span = span_class_of(&item->event->class);
		struct filtered_class made = { selection_wants(selection, &item->event->class),
					       span,
					       span_intern_name(&selection->spans.pairer, &span) };

		*slot = arena_copy(&selection->classes.arena, &made, sizeof(made));
	}
	return *slot;
}

/* A loss is reported after the gap that it left, and a fault may have no time. */
static bool gap_is_in_range(const struct ctf_item *item, struct ctf_range range)
{
	if (item->kind == CTF_ITEM_FAULT)
		return item->time <= range.end;
	return item->time >= range.begin &&
	       (item->time <= range.end || item->stream->loss_begin_time < range.end);
}

bool selection_decide(struct selection *selection, const struct ctf_item *item)
{
	struct span_filter *spans = &selection->spans;
	const struct filtered_class *class;
	bool is_in_range;

	if (!spans->filter) {
		span_filter_start(spans, &selection->filter, true, CTF_ALL_TIME);
		spans->request_budget = selection->request_budget;
	}
	if (item->kind != CTF_ITEM_EVENT) {
		if (selection->filter.count && !spans->is_marking)
			span_abandon_at_gap(&spans->pairer, item);
		return gap_is_in_range(item, spans->range);
	}
	if (spans->selected.files.count && marks_have(&spans->selected, item))
		return true;
	is_in_range = span_filter_covers(spans, item->time);
	if (!is_in_range || (!selection->patterns.count && !selection->filter.count))
		return is_in_range;
	class = selection_class_of(selection, item);
	if (!selection->filter.count || spans->is_marking)
		return class->is_wanted && filter_matches(&selection->filter, item, NULL);
	return span_filter_add(spans, class, item) && class->is_wanted;
}

void selection_restart(struct selection *selection)
{
	class_cache_free(&selection->classes);
	span_filter_free(&selection->spans);
}

void selection_free(struct selection *selection)
{
	selection_restart(selection);
	pattern_list_free(&selection->patterns);
	filter_free(&selection->filter);
}
