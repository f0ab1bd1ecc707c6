#include "tools/filter/check.h"

#include "tools/common/message.h"
#include "tools/common/nearest.h"
#include "tools/filter/comparison.h"

typedef bool type_test(const struct ctf_type *type, const void *context);

/* The first type that an event gives the field and that passes the test, which may be NULL. */
static const struct ctf_type *find_type(const struct filter_node *node,
					const struct filter_node *end,
					const struct ctf_trace_set *set, type_test *test,
					const void *context)
{
	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_metadata *metadata = set->traces[i]->metadata;

		for (size_t j = 0; metadata && j < metadata->event_count; j++) {
			const struct ctf_event_class *event = &metadata->events[j].class;
			const struct ctf_stream_class *stream =
				&ctf_metadata_stream(metadata, event->stream_id)->class;
			const struct ctf_type *scopes[] = { event->fields, event->context,
							    stream->event_context,
							    stream->packet_context };

			for (size_t k = 0; k < ARRAY_SIZE(scopes); k++) {
				const struct ctf_type *type =
					filter_field_type(node, end, scopes[k]);

				if (type && (!test || test(type, context)))
					return type;
			}
		}
	}
	return NULL;
}

static bool is_field(const char *name, const struct ctf_trace_set *set)
{
	const struct filter_node node = { LTTCTF_OP_FIELD, .text = (char *)name };

	return find_type(&node, &node + 1, set, NULL, NULL);
}

static bool has_label(const struct ctf_type *type, const void *label)
{
	for (size_t i = 0; type->kind == CTF_ENUM && i < type->enumeration.count; i++) {
		if (strcmp(type->enumeration.mappings[i].label, label) == 0)
			return true;
	}
	return false;
}

static void resolve_label(const struct comparison *comparison, const struct ctf_trace_set *set)
{
	struct filter_node *node = comparison->other;
	char *name = node->op == LTTCTF_OP_FIELD ? node->text : node->source;

	if (name && !is_field(name, set) &&
	    find_type(comparison->field, comparison->field_end, set, has_label, name))
		*node = (struct filter_node){ LTTCTF_OP_GLOB, .text = name };
}

void filter_resolve_names(struct filter *filter, const struct ctf_trace_set *set)
{
	struct comparison comparison;

	for (size_t i = 0; i < filter->count; i++) {
		struct filter_node *node = &filter->nodes[i];

		if (node->op == LTTCTF_OP_INTEGER && node->source && is_field(node->source, set))
			*node = (struct filter_node){ LTTCTF_OP_FIELD, .text = node->source };
		for (int side = 0; side < 2; side++) {
			if (comparison_split(node, side, &comparison))
				resolve_label(&comparison, set);
		}
	}
}

static const char *unknown_field(const struct filter *filter, const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < filter->count; i++) {
		const struct filter_node *node = &filter->nodes[i];

		if (node->op == LTTCTF_OP_FIELD &&
		    !find_type(node, filter->nodes + filter->count, set, NULL, NULL))
			return node->text;
	}
	return NULL;
}

static void consider_fields(struct nearest *nearest, const char *typed,
			    const struct ctf_type *scope)
{
	for (size_t i = 0; scope && i < scope->compound.count; i++)
		nearest_consider(nearest, typed, scope->compound.fields[i].name);
}

static void consider_scopes(struct nearest *nearest, const char *typed,
			    const struct ctf_metadata *metadata)
{
	for (size_t i = 0; i < metadata->event_count; i++) {
		consider_fields(nearest, typed, metadata->events[i].class.fields);
		consider_fields(nearest, typed, metadata->events[i].class.context);
	}
	for (size_t i = 0; i < metadata->stream_count; i++) {
		consider_fields(nearest, typed, metadata->streams[i].class.event_context);
		consider_fields(nearest, typed, metadata->streams[i].class.packet_context);
	}
}

char *filter_field_problem(const struct filter *filter, const struct ctf_trace_set *set,
			   const char *advice)
{
	const char *field = unknown_field(filter, set);
	struct nearest nearest = { 0 };
	char *message;

	if (!field)
		return NULL;
	for (size_t i = 0; i < set->count; i++) {
		if (set->traces[i]->metadata && !set->traces[i]->model)
			consider_scopes(&nearest, field, set->traces[i]->metadata);
	}
	/* The name may be right and a member after it wrong, and any one letter is near another. */
	if (nearest.name && (strcmp(nearest.name, field) == 0 || nearest.distance >= strlen(field)))
		nearest_free(&nearest);
	message = nearest_message(
		&nearest, xformat("no event has the field \"%s\" as the filter uses it", field),
		advice);
	nearest_free(&nearest);
	return message;
}

static bool can_hold(const struct ctf_type *type, const void *comparison)
{
	return !comparison_problem(comparison, type);
}

void filter_say_impossible(const struct filter *filter, const struct ctf_trace_set *set)
{
	struct comparison comparison;

	for (size_t i = 0; i < filter->count; i++) {
		const struct ctf_type *type;

		if (comparison_with_literal(&filter->nodes[i], &comparison) &&
		    !find_type(comparison.field, comparison.field_end, set, can_hold,
			       &comparison) &&
		    (type = find_type(comparison.field, comparison.field_end, set, NULL, NULL)))
			say("`%s` can never hold: %s", filter->nodes[i].source,
			    comparison_problem(&comparison, type));
	}
}
