#include "tools/filter/selection.h"

#include "liblttctf/shared/glob.h"
#include "tools/common/message.h"
#include "tools/common/nearest.h"

struct class_info {
	bool is_wanted;
	enum span_role role;
	const void *span_name;
};

struct filtered_span {
	const void *name;
	bool matches; /* its beginning does */
};

static bool pattern_matches(const struct pattern *pattern, const struct ctf_event_class *class)
{
	struct span_name name = span_name_of(class->name);
	size_t length = strlen(pattern->text);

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
		struct span_name name = span_name_of(metadata->events[i].class.name);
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

bool selection_check(const struct selection *selection, const struct ctf_trace_set *set)
{
	size_t unmatched = 0;
	size_t inclusions = 0;

	for (size_t i = 0; i < selection->patterns.count; i++) {
		const struct pattern *pattern = &selection->patterns.items[i];

		inclusions += !pattern->excludes;
		unmatched += say_problem(selection_pattern_problem(
			pattern, set, "`lttctf check` lists the events of a trace"));
	}
	if (say_problem(filter_field_problem(
		    &selection->filter, set,
		    "`lttctf print --json` shows the fields, and a string needs quotes")))
		return false;
	return !unmatched || unmatched < inclusions;
}

static const struct class_info *class_info_of(struct selection *selection,
					      const struct ctf_item *item)
{
	void **slot = class_cache_shared_slot(&selection->classes, item);
	const struct ctf_event_class *class = &item->event->class;

	if (!*slot) {
		struct span_name name = span_name_of(class->name);
		struct class_info made = { selection_wants(selection, class), name.role,
					   span_intern_name(&selection->pairer, name) };

		*slot = arena_copy(&selection->classes.arena, &made, sizeof(made));
	}
	return *slot;
}

/* An end is selected if it matches the filter or if its beginning did. */
static bool accepts_span_half(struct span_pairer *pairer, const struct class_info *info,
			      const struct ctf_item *item, bool matches)
{
	struct span_stack *stack = span_stack_of(pairer, item);
	struct filtered_span *span;

	pairer->span_size = sizeof(*span);
	if (info->role == SPAN_BEGIN) {
		span = span_begin(pairer, stack);
		*span = (struct filtered_span){ info->span_name, matches };
	} else if ((span = span_match(pairer, stack, info->span_name))) {
		matches |= span->matches;
		span_pop(stack);
	}
	return matches;
}

bool selection_takes(struct selection *selection, const struct ctf_item *item)
{
	const struct class_info *info;
	bool matches;

	if (!selection->patterns.count && !selection->filter.count)
		return true;
	if (item->kind != CTF_ITEM_EVENT) {
		span_abandon_at_gap(&selection->pairer, item);
		return true;
	}
	info = class_info_of(selection, item);
	if (!info->is_wanted || !selection->filter.count)
		return info->is_wanted;
	matches = filter_matches(&selection->filter, item);
	return info->role ? accepts_span_half(&selection->pairer, info, item, matches) : matches;
}

void selection_restart(struct selection *selection)
{
	class_cache_free(&selection->classes);
	span_pairer_free(&selection->pairer);
}

void selection_free(struct selection *selection)
{
	pattern_list_free(&selection->patterns);
	filter_free(&selection->filter);
	selection_restart(selection);
}
