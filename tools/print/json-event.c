#include "tools/print/json-event.h"

#include <math.h>
#include <stdio.h>

#include "tools/print/contexts.h"
#include "tools/text/json.h"

/* The text between an event's values, which is the same for all events of a class. */
struct json_class {
	struct ctf_text time, pid, tid, fields, procname, hostname;
	struct context_list contexts;
	size_t field_count;
	int data; /* the index of that field, or -1 */
	struct ctf_text keys[]; /* of the fields and then the contexts */
};

static void add_member(struct buffer *out, const char *key, const struct ctf_value *value)
{
	json_add_key(out, key);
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

static void add_bit_map(struct buffer *out, const struct ctf_value *map)
{
	const char *flag;

	json_open_object(out, NULL);
	json_add_key(out, "value");
	add_number(out, map);
	json_open_array(out, "flags");
	for (size_t i = 0; (flag = ctf_value_next_flag(map, &i));)
		json_add_text(out, NULL, flag);
	json_close_array(out);
	json_close_object(out);
}

void json_add_value(struct buffer *out, const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;

	if (ctf_is_text(type)) {
		add_text(out, value->bytes, ctf_value_text_length(value));
	} else if (type->kind == CTF_INTEGER && type->integer.is_boolean) {
		buffer_add_text(out, value->bits ? "true" : "false");
	} else if (type->kind == CTF_INTEGER && type->integer.flag_count) {
		add_bit_map(out, value);
	} else if (type->is_optional) {
		buffer_add_text(out, "null");
	} else if (type->kind == CTF_ARRAY) {
		json_open_array(out, NULL);
		for (uint64_t i = 0; i < value->count; i++) {
			struct ctf_value element = ctf_value_element(value, i);

			add_member(out, NULL, &element);
		}
		json_close_array(out);
	} else if (type->kind == CTF_ENUM) {
		json_open_object(out, NULL);
		json_add_key(out, "value");
		add_number(out, value);
		json_add_text(out, "label", ctf_value_label(value));
		json_close_object(out);
	} else if (type->kind == CTF_STRUCT || type->kind == CTF_VARIANT) {
		json_open_object(out, NULL);
		if (type->kind == CTF_VARIANT)
			add_member(out, type->compound.fields[value->count].name, value->items);
		for (size_t i = 0; type->kind == CTF_STRUCT && i < value->count; i++)
			add_member(out, type->compound.fields[i].name, &value->items[i]);
		json_close_object(out);
	} else {
		add_number(out, value);
	}
}

void json_add_data_hex(struct buffer *out, const struct ctf_value *value)
{
	size_t ascii = 0;

	if (!ctf_is_text(value->type) || !ctf_text_is_raw(value->type))
		return;
	while (ascii < value->count && !(value->bytes[ascii] & 0x80))
		ascii++;
	if (ascii == value->count)
		return;
	json_add_key(out, "data_hex");
	buffer_add_byte(out, '"');
	for (size_t i = 0; i < value->count; i++)
		out->size += sprintf(buffer_reserve(out, 3), "%02x", (uint8_t)value->bytes[i]);
	buffer_add_byte(out, '"');
}

static inline __attribute__((always_inline)) void add_id(struct buffer *out, struct ctf_text key,
							 int64_t id)
{
	buffer_add_short(out, key.bytes, key.length);
	if (id < 0)
		buffer_add_text(out, "null");
	else
		format_unsigned(out, id);
}

static inline __attribute__((always_inline)) void add_name(struct buffer *out, struct ctf_text key,
							   struct ctf_text name)
{
	if (!name.bytes)
		return;
	buffer_add_short(out, key.bytes, key.length);
	add_text(out, name.bytes, name.length);
}

static struct json_class *make_class(struct arena *arena, const struct ctf_item *event)
{
	const struct ctf_stream_plan *stream = event->stream->packet.plan;
	const struct ctf_event_class *declared = &event->event->class;
	size_t field_count = declared->fields ? declared->fields->compound.count : 0;
	struct context_list contexts = context_list_of(arena, stream, declared);
	struct json_class *class = arena_alloc(
		arena, sizeof(*class) + (field_count + contexts.count) * sizeof(*class->keys));
	struct buffer text = { 0 };

	class->contexts = contexts;
	class->field_count = field_count;
	class->data = ctf_field_index(declared->fields, "data");
	json_open_object(&text, NULL);
	class->time = json_cut(arena, &text, "time_ns");
	json_add_text(&text, "name", declared->name);
	class->pid = json_cut(arena, &text, "pid");
	class->tid = json_cut(arena, &text, "tid");
	class->procname = json_cut(arena, &text, "procname");
	class->hostname = json_cut(arena, &text, "hostname");
	for (size_t i = 0; i < contexts.count; i++) {
		if (i == 0)
			json_open_object(&text, "context");
		class->keys[field_count + i] = json_cut(
			arena, &text, context_field(stream, declared, contexts.locations[i])->name);
	}
	json_open_object(&text, "fields");
	class->fields = json_cut(arena, &text, NULL);
	for (size_t i = 0; i < field_count; i++)
		class->keys[i] = json_cut(arena, &text, declared->fields->compound.fields[i].name);
	free(text.data);
	return class;
}

static inline void add_keyed(struct buffer *out, struct ctf_text key, const struct ctf_value *value)
{
	buffer_add_short(out, key.bytes, key.length);
	if (value->type->kind == CTF_INTEGER && !value->type->integer.is_signed &&
	    value->type->integer.size <= 64 && !value->type->integer.is_boolean &&
	    !value->type->integer.is_bit_array)
		format_unsigned(out, value->bits);
	else
		json_add_value(out, value);
}

void json_add_event(struct buffer *out, struct class_cache *cache, const struct ctf_item *event)
{
	void **slot = class_cache_shared_slot(cache, event);
	const struct json_class *class = *slot ?: (*slot = make_class(&cache->arena, event));

	buffer_add_short(out, class->time.bytes, class->time.length);
	format_signed(out, event->time);
	add_id(out, class->pid, event->pid);
	add_id(out, class->tid, event->tid);
	buffer_add_short(out, class->fields.bytes, class->fields.length);
	for (size_t i = 0; i < class->field_count; i++)
		add_keyed(out, class->keys[i], &event->fields.items[i]);
	if (class->data >= 0)
		json_add_data_hex(out, &event->fields.items[class->data]);
	json_close_object(out);
	add_name(out, class->procname, event->procname);
	add_name(out, class->hostname, event->hostname);
	for (size_t i = 0; i < class->contexts.count; i++)
		add_keyed(out, class->keys[class->field_count + i],
			  context_value(event, class->contexts.locations[i]));
	if (class->contexts.count)
		json_close_object(out);
	buffer_add_text(out, "}\n");
}
