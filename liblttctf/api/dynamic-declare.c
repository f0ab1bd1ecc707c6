/* Builds sites and descriptors at run time. */
#include <errno.h>
#include <string.h>

#include "liblttctf/api/dynamic-event.h"
#include "liblttctf/api/pool.h"
#include "liblttctf/shared/site-state.h"
#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"

#define DIGITS "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"

struct event_spec {
	const char *name;
	int level;
	int role;
	const struct lttctf_field_spec *fields;
	size_t count;
};

static void put_row(struct lttctf_output *output, uint64_t low, uint64_t high, const char *text)
{
	lttctf_output_add(output, &low, sizeof(low));
	lttctf_output_add(output, &high, sizeof(high));
	lttctf_output_add(output, text, strlen(text) + 1);
}

static void put_field(struct lttctf_output *output, const struct lttctf_field_spec *field)
{
	uint8_t type = field->type;

	lttctf_output_add(output, &type, sizeof(type));
	lttctf_output_add(output, field->name, strlen(field->name) + 1);
	if (lttctf_type_has_rows(type))
		put_row(output, type == LTTCTF_TYPE_TEXT ? LTTCTF_TYPE_UINT8 : field->element,
			field->count, "");
	for (size_t i = 0; type == LTTCTF_TYPE_ENUM && i < field->count; i++)
		put_row(output, field->labels[i].low, field->labels[i].high, field->labels[i].name);
}

/* Returns its size. */
static size_t write_descriptor(char *start, const struct event_spec *event)
{
	struct lttctf_output output = { start, sizeof(struct lttctf_descriptor) };
	const char *suffix = lttctf_role_suffix(event->role);

	lttctf_output_add(&output, event->name, strlen(event->name));
	lttctf_output_add(&output, suffix, strlen(suffix) + 1);
	for (size_t i = 0; i < event->count; i++)
		put_field(&output, &event->fields[i]);
	if (start)
		*(struct lttctf_descriptor *)start = (struct lttctf_descriptor){
			.size = output.size,
			.version = LTTCTF_DESCRIPTOR_VERSION,
			.level = event->level,
			.role = event->role,
			.field_count = event->count,
		};
	return output.size;
}

/* A name may hold no character that is special in a pattern. */
static bool is_event_name(const char *name)
{
	static const char allowed[] = LETTERS DIGITS ".-";
	size_t provider = name ? strspn(name, allowed) : 0;
	size_t rest = provider && name[provider] == ':' ? strspn(name + provider + 1, allowed) : 0;

	return rest && !name[provider + 1 + rest];
}

/* Checks what lttctf_descriptor_parse() cannot see, or would accept. */
static bool is_valid_field(const struct lttctf_field_spec *field)
{
	bool is_enum = field->type == LTTCTF_TYPE_ENUM;

	if (!field->name || field->name[strspn(field->name, LETTERS DIGITS)] ||
	    field->type > UINT8_MAX || field->type == LTTCTF_TYPE_POINTER_LIST ||
	    field->type == LTTCTF_TYPE_STRING_LIST || lttctf_type_is_short_sequence(field->type) ||
	    is_enum != (field->labels != NULL))
		return false;
	for (size_t i = 0; is_enum && i < field->count; i++) {
		if (!field->labels[i].name)
			return false;
	}
	return (lttctf_type_has_rows(field->type) && field->type != LTTCTF_TYPE_TEXT) ||
	       (!field->element && !field->count);
}

static bool suits_role(const struct event_spec *event)
{
	uint8_t first = event->count ? event->fields[0].type : LTTCTF_TYPE_UNSUPPORTED;

	switch (event->role) {
	case LTTCTF_ROLE_POINT:
	case LTTCTF_ROLE_SPAN_BEGIN:
		return true;
	case LTTCTF_ROLE_REQUEST_BEGIN:
	case LTTCTF_ROLE_REQUEST_END:
	case LTTCTF_ROLE_STAGE_BEGIN:
		return lttctf_type_is_integer(first) || first == LTTCTF_TYPE_POINTER;
	case LTTCTF_ROLE_COUNTER:
		return lttctf_type_is_integer(first) || first == LTTCTF_TYPE_BOOL ||
		       first == LTTCTF_TYPE_FLOAT || first == LTTCTF_TYPE_DOUBLE;
	default:
		return false;
	}
}

static int check_spec(const struct event_spec *event)
{
	if (!is_event_name(event->name) || event->level < LTTCTF_LEVEL_EMERG ||
	    event->level > LTTCTF_LEVEL_DEBUG || (event->count && !event->fields) ||
	    !suits_role(event))
		return -EINVAL;
	if (event->count > LTTCTF_MAX_FIELDS)
		return -E2BIG;
	for (size_t i = 0; i < event->count; i++) {
		if (!is_valid_field(&event->fields[i]))
			return -EINVAL;
	}
	return write_descriptor(NULL, event) > LTTCTF_MAX_DESCRIPTOR_SIZE ? -E2BIG : 0;
}

static bool repeats_a_name(const struct lttctf_field *fields, size_t first, size_t end)
{
	for (size_t i = first; i < end; i = fields[i].next) {
		for (size_t other = first; other < i; other = fields[other].next) {
			if (strcmp(fields[i].name, fields[other].name) == 0)
				return true;
		}
		if (repeats_a_name(fields, i + 1, fields[i].next))
			return true;
	}
	return false;
}

static int declare(struct lttctf_tracepoint **result, const struct event_spec *event)
{
	struct event_spec end = { event->name, event->level, LTTCTF_ROLE_SPAN_END, NULL, 0 };
	struct lttctf_tracepoint *tracepoint;
	struct lttctf_event_layout layout;
	size_t first_size;
	size_t size;
	char *descriptor;
	int error = check_spec(event);

	*result = NULL;
	if (error)
		return error;
	first_size = lttctf_round_up(write_descriptor(NULL, event), LTTCTF_DESCRIPTOR_ALIGNMENT);
	size = sizeof(*tracepoint) + event->count * sizeof(struct lttctf_field) + first_size +
	       write_descriptor(NULL, &end);
	tracepoint = lttctf_pool_alloc(size);
	if (!tracepoint)
		return -ENOMEM;
	descriptor = (char *)&tracepoint->fields[event->count];
	tracepoint->size = size;
	tracepoint->is_span =
		event->role == LTTCTF_ROLE_SPAN_BEGIN || event->role == LTTCTF_ROLE_STAGE_BEGIN;
	write_descriptor(descriptor, event);
	write_descriptor(descriptor + first_size, &end);
	lttctf_site_init(&tracepoint->site, descriptor);
	lttctf_site_init(&tracepoint->end, descriptor + first_size);

	if (!lttctf_descriptor_parse((const void *)descriptor, first_size, &layout))
		error = -EINVAL;
	else if (repeats_a_name(layout.fields, 0, event->count))
		error = -EEXIST;
	if (error) {
		lttctf_undeclare(tracepoint);
		return error;
	}
	tracepoint->field_count = layout.field_count;
	tracepoint->slot_count = layout.slot_count;
	memcpy(tracepoint->fields, layout.fields, event->count * sizeof(struct lttctf_field));
	*result = tracepoint;
	return 0;
}

int lttctf_declare_as(struct lttctf_tracepoint **tracepoint, int role, const char *name, int level,
		      const struct lttctf_field_spec *fields, size_t count)
{
	return declare(tracepoint, &(struct event_spec){ name, level, role, fields, count });
}

int lttctf_declare(struct lttctf_tracepoint **tracepoint, const char *name, int level,
		   const struct lttctf_field_spec *fields, size_t count)
{
	return lttctf_declare_as(tracepoint, LTTCTF_ROLE_POINT, name, level, fields, count);
}

int lttctf_declare_span(struct lttctf_tracepoint **tracepoint, const char *name, int level,
			const struct lttctf_field_spec *fields, size_t count)
{
	return lttctf_declare_as(tracepoint, LTTCTF_ROLE_SPAN_BEGIN, name, level, fields, count);
}

void lttctf_undeclare(struct lttctf_tracepoint *tracepoint)
{
	if (tracepoint)
		lttctf_pool_free(tracepoint, tracepoint->size);
}
