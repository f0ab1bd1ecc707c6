/* Shows tracepoints with their fields, types and source lines. */
#include "tools/common/pattern.h"
#include "tools/ctl/list/tracepoints.h"
#include "tools/text/json.h"

static const char *const level_names[] = { "EMERG",   "ALERT",	"CRIT", "ERR",
					   "WARNING", "NOTICE", "INFO", "DEBUG" };

static const char *const type_names[] = {
	[LTTCTF_TYPE_BOOL] = "bool",
	[LTTCTF_TYPE_FLOAT] = "float",
	[LTTCTF_TYPE_DOUBLE] = "double",
	[LTTCTF_TYPE_STRING] = "string",
	[LTTCTF_TYPE_POINTER] = "pointer",
	[LTTCTF_TYPE_POINTER_LIST] = "sequence",
	[LTTCTF_TYPE_STRING_LIST] = "sequence",
	[LTTCTF_TYPE_BITS] = "bits",
	[LTTCTF_TYPE_ENUM] = "enum",
	[LTTCTF_TYPE_ARRAY] = "array",
	[LTTCTF_TYPE_SEQUENCE] = "sequence",
	[LTTCTF_TYPE_TEXT] = "text",
	[LTTCTF_TYPE_STRUCT] = "struct",
	[LTTCTF_TYPE_VARIANT] = "variant",
};

static void add_number(struct buffer *out, const char *before, uint64_t number)
{
	buffer_add_text(out, before);
	format_unsigned(out, number);
}

static void add_bound(struct buffer *out, const char *before, uint64_t bound, uint8_t type)
{
	buffer_add_text(out, before);
	if (type & LTTCTF_INTEGER_SIGNED)
		format_signed(out, (int64_t)bound);
	else
		format_unsigned(out, bound);
}

static void add_type_name(struct buffer *out, const char *before, uint8_t type)
{
	buffer_add_text(out, before);
	if (lttctf_type_is_integer(type))
		add_number(out, type & LTTCTF_INTEGER_SIGNED ? "int" : "uint",
			   8 * lttctf_integer_bytes(type));
	else
		buffer_add_text(out, type_names[type]);
}

static const char *style_of(uint8_t type)
{
	static const char *const bases[] = { NULL, "hex", "oct", "bin" };

	if (!lttctf_type_is_integer(type))
		return NULL;
	return type & LTTCTF_INTEGER_NETWORK ?
		       "net" :
		       bases[(type & LTTCTF_INTEGER_BINARY) / LTTCTF_INTEGER_HEX];
}

/* ---- Text ---- */

static void add_plain(struct buffer *out, const char *before, const char *text)
{
	buffer_add_text(out, before);
	format_for_terminal(out, text, strlen(text));
}

static void add_text_labels(struct buffer *out, const struct lttctf_field *field)
{
	const char *at = field->labels;

	for (size_t i = 0; i < field->count; i++) {
		struct lttctf_row label;

		at = lttctf_row_read(at, &label);
		add_plain(out, i ? ", " : " { ", label.text);
		add_bound(out, " = ", label.low, field->element);
		if (label.high != label.low)
			add_bound(out, " ... ", label.high, field->element);
	}
	buffer_add_text(out, " }");
}

static void add_text_type(struct buffer *out, const struct lttctf_field *field)
{
	uint8_t element = lttctf_field_element(field);

	if (field->type == LTTCTF_TYPE_BITS) {
		add_type_name(out, "", element);
		add_number(out, ":", field->count);
	} else if (field->type == LTTCTF_TYPE_ARRAY) {
		add_type_name(out, "", element);
		add_number(out, "[", field->count);
		buffer_add_byte(out, ']');
	} else if (lttctf_type_is_list(field->type) && field->type != LTTCTF_TYPE_TEXT) {
		add_type_name(out, "", element);
		buffer_add_text(out, "[]");
	} else {
		add_type_name(out, "", field->type);
	}
	if (style_of(field->type))
		add_plain(out, " ", style_of(field->type));
	if (field->type == LTTCTF_TYPE_ENUM) {
		add_type_name(out, " ", element);
		add_text_labels(out, field);
	}
}

static void add_text_fields(struct buffer *out, const struct lttctf_field *fields, size_t first,
			    size_t end)
{
	for (size_t i = first; i < end; i = fields[i].next) {
		add_plain(out, i == first ? " { " : ", ", fields[i].name);
		buffer_add_text(out, ": ");
		add_text_type(out, &fields[i]);
		add_text_fields(out, fields, i + 1, fields[i].next);
	}
	if (first < end)
		buffer_add_text(out, " }");
}

void tracepoints_format_text(struct buffer *out, const struct tracepoints *tracepoints)
{
	for (size_t i = 0; i < tracepoints->count; i++) {
		const struct tracepoint *item = &tracepoints->items[i];
		struct lttctf_event_layout layout;

		if (i == 0 || !is_same_event(item - 1, item)) {
			lttctf_descriptor_parse(item->descriptor, item->descriptor->size, &layout);
			add_plain(out, "", layout.name);
			if (item->descriptor->level != LTTCTF_LEVEL_DEBUG)
				add_plain(out, " ", level_names[item->descriptor->level]);
			add_text_fields(out, layout.fields, 0, layout.field_count);
			buffer_add_byte(out, '\n');
		}
		if (item->file) {
			add_plain(out, "    ", item->file);
			add_number(out, ":", item->line);
			buffer_add_byte(out, '\n');
		}
	}
}

/* ---- JSON ---- */

static void add_json_type_name(struct buffer *out, const char *key, uint8_t type)
{
	json_add_key(out, key);
	add_type_name(out, "\"", type);
	buffer_add_byte(out, '"');
}

static void add_json_labels(struct buffer *out, const struct lttctf_field *field)
{
	const char *at = field->labels;

	json_open_array(out, "labels");
	for (size_t i = 0; i < field->count; i++) {
		struct lttctf_row label;

		at = lttctf_row_read(at, &label);
		json_open_object(out, NULL);
		json_add_text(out, "name", label.text);
		json_add_key(out, "low");
		add_bound(out, "", label.low, field->element);
		json_add_key(out, "high");
		add_bound(out, "", label.high, field->element);
		json_close_object(out);
	}
	json_close_array(out);
}

static void add_json_type(struct buffer *out, const struct lttctf_field *field)
{
	add_json_type_name(out, "type", field->type);
	if (lttctf_field_element(field) && field->type != LTTCTF_TYPE_TEXT)
		add_json_type_name(out, "element", lttctf_field_element(field));
	if (style_of(field->type))
		json_add_text(out, "style", style_of(field->type));
	if (field->type == LTTCTF_TYPE_BITS)
		json_add_number(out, "width", field->count);
	else if (field->type == LTTCTF_TYPE_ARRAY)
		json_add_number(out, "length", field->count);
	else if (field->type == LTTCTF_TYPE_ENUM)
		add_json_labels(out, field);
}

static void add_json_fields(struct buffer *out, const struct lttctf_field *fields, size_t first,
			    size_t end)
{
	json_open_array(out, "fields");
	for (size_t i = first; i < end; i = fields[i].next) {
		json_open_object(out, NULL);
		json_add_text(out, "name", fields[i].name);
		add_json_type(out, &fields[i]);
		if (lttctf_type_holds_fields(fields[i].type))
			add_json_fields(out, fields, i + 1, fields[i].next);
		json_close_object(out);
	}
	json_close_array(out);
}

static void add_json_place(struct buffer *out, const struct tracepoint *item)
{
	json_open_object(out, NULL);
	if (tracepoint_is_usdt(item)) {
		json_add_number(out, "address", item->address);
		json_add_bool(out, "semaphore", item->has_semaphore);
	} else {
		json_add_text(out, "file", item->file);
		json_add_number(out, "line", item->line);
	}
	json_close_object(out);
}

/* Returns the first item of the next event. */
static const struct tracepoint *add_json_event(struct buffer *out, const struct tracepoint *first,
					       const struct tracepoint *end)
{
	const struct tracepoint *item = first;
	struct lttctf_event_layout layout;

	lttctf_descriptor_parse(first->descriptor, first->descriptor->size, &layout);
	json_open_object(out, NULL);
	json_add_text(out, "name", layout.name);
	json_add_text(out, "level", level_names[first->descriptor->level]);
	if (pattern_group_name(first->descriptor->group))
		json_add_text(out, "group", pattern_group_name(first->descriptor->group));
	add_json_fields(out, layout.fields, 0, layout.field_count);
	json_open_array(out, tracepoint_is_usdt(first) ? "sites" : "sources");
	for (; item < end && is_same_event(first, item); item++) {
		if (item->file || tracepoint_is_usdt(item))
			add_json_place(out, item);
	}
	json_close_array(out);
	json_close_object(out);
	return item;
}

void tracepoints_format_json(struct buffer *out, const struct tracepoints *tracepoints)
{
	const struct tracepoint *items = tracepoints->items;

	for (int are_probes = false; are_probes <= true; are_probes++) {
		json_open_array(out, are_probes ? "probes" : "events");
		for (size_t i = 0; i < tracepoints->count;) {
			if (tracepoint_is_usdt(&items[i]) == are_probes)
				i = add_json_event(out, &items[i], items + tracepoints->count) -
				    items;
			else
				i++;
		}
		json_close_array(out);
	}
}
