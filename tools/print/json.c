#include "tools/print/json.h"

#include <math.h>

#include "tools/print/contexts.h"
#include "tools/text/format.h"

/* What is the same for all events of a class. */
struct json_class {
	struct ctf_text name;
	struct context_list contexts;
	size_t field_count;
	struct ctf_text keys[]; /* of the fields and then the contexts, with their punctuation */
};

static void add_member(struct buffer *out, bool is_first, const char *name,
		       const struct ctf_value *value)
{
	if (!is_first)
		buffer_add_byte(out, ',');
	format_json_string(out, name);
	buffer_add_byte(out, ':');
	json_add_value(out, value);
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
		json_add_value(out, &element);
	}
	buffer_add_byte(out, ']');
}

void json_add_value(struct buffer *out, const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;

	if (ctf_is_text(type)) {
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

static inline __attribute__((always_inline)) void add_id(struct buffer *out, const char *key,
							 int64_t id)
{
	buffer_add_text(out, key);
	if (id < 0)
		buffer_add_text(out, "null");
	else
		format_unsigned(out, id);
}

static inline __attribute__((always_inline)) void add_name(struct buffer *out, const char *key,
							   struct ctf_text name)
{
	if (!name.bytes)
		return;
	buffer_add_text(out, key);
	add_text(out, name.bytes, name.length);
}

static struct ctf_text make_key(struct arena *arena, const char *before, const char *name,
				const char *after)
{
	struct buffer text = { 0 };
	struct ctf_text key;

	buffer_add_text(&text, before);
	format_json_string(&text, name);
	buffer_add_text(&text, after);
	/* With its slack, for buffer_add_short(). */
	key = (struct ctf_text){ arena_copy(arena, text.data, text.size + CTF_SLACK), text.size };
	free(text.data);
	return key;
}

static struct json_class *make_class(struct arena *arena, const struct ctf_item *event)
{
	const struct ctf_stream_plan *stream = event->stream->packet.plan;
	const struct ctf_event_class *declared = &event->event->class;
	size_t field_count = declared->fields ? declared->fields->compound.count : 0;
	struct context_list contexts = context_list_of(arena, stream, declared);
	struct json_class *class = arena_alloc(
		arena, sizeof(*class) + (field_count + contexts.count) * sizeof(*class->keys));

	class->name = make_key(arena, ",\"name\":", declared->name, "");
	class->contexts = contexts;
	class->field_count = field_count;
	for (size_t i = 0; i < field_count; i++)
		class->keys[i] = make_key(arena, i ? "," : "",
					  declared->fields->compound.fields[i].name, ":");
	for (size_t i = 0; i < contexts.count; i++)
		class->keys[field_count + i] =
			make_key(arena, i ? "," : ",\"context\":{",
				 context_field(stream, declared, contexts.places[i])->name, ":");
	return class;
}

static inline void add_keyed(struct buffer *out, struct ctf_text key, const struct ctf_value *value)
{
	buffer_add_short(out, key.bytes, key.length);
	if (value->type->kind == CTF_INTEGER && !value->type->integer.is_signed &&
	    value->type->integer.size <= 64)
		format_unsigned(out, value->bits);
	else
		json_add_value(out, value);
}

void json_add_event(struct buffer *out, struct class_cache *cache, const struct ctf_item *event)
{
	void **slot = class_cache_shared_slot(cache, event);
	const struct json_class *class = *slot ?: (*slot = make_class(&cache->arena, event));

	buffer_add_text(out, "{\"time_ns\":");
	format_signed(out, event->time);
	buffer_add_short(out, class->name.bytes, class->name.length);
	add_id(out, ",\"pid\":", event->pid);
	add_id(out, ",\"tid\":", event->tid);
	buffer_add_text(out, ",\"fields\":{");
	for (size_t i = 0; i < class->field_count; i++)
		add_keyed(out, class->keys[i], &event->fields.items[i]);
	buffer_add_byte(out, '}');
	add_name(out, ",\"procname\":", event->procname);
	add_name(out, ",\"hostname\":", event->hostname);
	for (size_t i = 0; i < class->contexts.count; i++)
		add_keyed(out, class->keys[class->field_count + i],
			  context_value(event, class->contexts.places[i]));
	if (class->contexts.count)
		buffer_add_byte(out, '}');
	buffer_add_text(out, "}\n");
}
