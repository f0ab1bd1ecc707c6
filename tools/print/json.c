#include "tools/print/json.h"

#include <math.h>

#include "tools/print/contexts.h"
#include "tools/print/format.h"

static void add_value(struct buffer *out, const struct ctf_value *value);

static void add_member(struct buffer *out, bool is_first, const char *name,
		       const struct ctf_value *value)
{
	if (!is_first)
		buffer_add_byte(out, ',');
	format_json_string(out, name);
	buffer_add_byte(out, ':');
	add_value(out, value);
}

static void add_text(struct buffer *out, const char *text, size_t length)
{
	buffer_add_byte(out, '"');
	format_for_json(out, text, length);
	buffer_add_byte(out, '"');
}

static void add_number(struct buffer *out, const struct ctf_value *value)
{
	bool is_real = value->type->kind == CTF_FLOAT;
	bool is_quoted =
		is_real ? !isfinite(ctf_value_double(value)) : ctf_number_size(value->type) > 64;

	if (is_quoted)
		buffer_add_byte(out, '"');
	if (is_real)
		format_real(out, value);
	else if (is_quoted)
		format_wide(out, value);
	else if (ctf_is_signed(value->type))
		format_signed(out, (int64_t)value->bits);
	else
		format_unsigned(out, value->bits);
	if (is_quoted)
		buffer_add_byte(out, '"');
}

static void add_enumeration(struct buffer *out, const struct ctf_value *value)
{
	const char *label = ctf_value_label(value);

	buffer_add_text(out, "{\"value\":");
	add_number(out, value);
	buffer_add_text(out, ",\"label\":");
	if (label)
		format_json_string(out, label);
	else
		buffer_add_text(out, "null");
	buffer_add_byte(out, '}');
}

static void add_array(struct buffer *out, const struct ctf_value *array)
{
	buffer_add_byte(out, '[');
	for (uint64_t i = 0; i < array->count; i++) {
		struct ctf_value element = ctf_value_element(array, i);

		if (i)
			buffer_add_byte(out, ',');
		add_value(out, &element);
	}
	buffer_add_byte(out, ']');
}

static void add_value(struct buffer *out, const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;

	if (!type) {
		buffer_add_text(out, "{}");
	} else if (ctf_is_text(type)) {
		add_text(out, value->bytes, ctf_value_text_length(value));
	} else if (type->kind == CTF_ARRAY) {
		add_array(out, value);
	} else if (type->kind == CTF_ENUM) {
		add_enumeration(out, value);
	} else if (type->kind == CTF_STRUCT || type->kind == CTF_VARIANT) {
		buffer_add_byte(out, '{');
		if (type->kind == CTF_VARIANT)
			add_member(out, true, type->compound.fields[value->count].name,
				   value->items);
		for (size_t i = 0; type->kind == CTF_STRUCT && i < value->count; i++)
			add_member(out, i == 0, type->compound.fields[i].name, &value->items[i]);
		buffer_add_byte(out, '}');
	} else {
		add_number(out, value);
	}
}

static inline void add_id(struct buffer *out, const char *key, int64_t id)
{
	buffer_add_text(out, key);
	if (id < 0)
		buffer_add_text(out, "null");
	else
		format_unsigned(out, id);
}

static inline void add_name(struct buffer *out, const char *key, struct ctf_text name)
{
	if (!name.bytes)
		return;
	buffer_add_text(out, key);
	add_text(out, name.bytes, name.length);
}

static void add_contexts(struct buffer *out, struct class_cache *cache,
			 const struct ctf_item *event)
{
	const struct ctf_stream_plan *stream = event->stream->packet.plan;
	const struct ctf_event_class *class = &event->event->class;
	void **slot = class_cache_slot(cache, event->trace, event->event);
	struct context_list *list = *slot;

	if (!list) {
		*slot = list = arena_alloc(&cache->arena, sizeof(*list));
		*list = context_list_of(&cache->arena, stream, class);
	}
	if (!list->count)
		return;
	buffer_add_text(out, ",\"context\":{");
	for (size_t i = 0; i < list->count; i++)
		add_member(out, i == 0, context_field(stream, class, list->places[i])->name,
			   context_value(event, list->places[i]));
	buffer_add_byte(out, '}');
}

void json_add_event(struct buffer *out, struct class_cache *cache, const struct ctf_item *event)
{
	buffer_add_text(out, "{\"time_ns\":");
	format_signed(out, event->time);
	buffer_add_text(out, ",\"name\":");
	format_json_string(out, event->event->class.name);
	add_id(out, ",\"pid\":", event->pid);
	add_id(out, ",\"tid\":", event->tid);
	buffer_add_text(out, ",\"fields\":");
	add_value(out, &event->fields);
	add_name(out, ",\"procname\":", event->procname);
	add_name(out, ",\"hostname\":", event->hostname);
	add_contexts(out, cache, event);
	buffer_add_text(out, "}\n");
}
