#include "tools/print/text-value.h"

/* Section 4.1.5 has an integer with an encoding shown as a character. Others stay numbers. */
static inline bool is_character(const struct ctf_value *value)
{
	return value->type->kind == CTF_INTEGER && value->type->integer.is_text &&
	       value->bits >= ' ' && value->bits <= '~';
}

static void add_character(struct buffer *out, char character)
{
	buffer_add_byte(out, '\'');
	if (character == '\'' || character == '\\')
		buffer_add_byte(out, '\\');
	buffer_add_byte(out, character);
	buffer_add_byte(out, '\'');
}

static void add_flags(struct buffer *out, const struct ctf_value *map)
{
	struct ctf_type plain = *map->type;
	struct ctf_value number = *map;
	size_t start = out->size;
	bool has_flags;
	const char *flag;

	for (size_t i = 0; (flag = ctf_value_next_flag(map, &i));) {
		if (out->size > start)
			buffer_add_byte(out, '|');
		format_for_terminal(out, flag, strlen(flag));
	}
	has_flags = out->size > start;
	plain.integer.flag_count = 0;
	number.type = &plain;
	buffer_add(out, "(", has_flags);
	text_add_value(out, &number);
	buffer_add(out, ")", has_flags);
}

static inline void add_integer(struct buffer *out, const struct ctf_value *value,
			       const struct ctf_type *type)
{
	if (type->integer.is_boolean)
		buffer_add_text(out, value->bits ? "true" : "false");
	else if (type->integer.flag_count)
		add_flags(out, value);
	else if (type->integer.size > 64)
		format_wide(out, value);
	else if (is_character(value))
		add_character(out, (char)value->bits);
	else if (type->integer.base)
		format_in_base(out, value->bits & ctf_mask(type->integer.size), type->integer.base);
	else if (type->integer.is_signed)
		format_signed(out, (int64_t)value->bits);
	else
		format_unsigned(out, value->bits);
}

static void add_enumeration(struct buffer *out, const struct ctf_value *value)
{
	const char *label = ctf_value_label(value);

	if (label) {
		format_for_terminal(out, label, strlen(label));
		buffer_add_byte(out, '(');
	}
	add_integer(out, value, value->type->enumeration.container);
	if (label)
		buffer_add_byte(out, ')');
}

static void add_members(struct buffer *out, const struct ctf_value *value)
{
	bool is_variant = value->type->kind == CTF_VARIANT;

	buffer_add_byte(out, '{');
	for (uint64_t i = 0; i < (is_variant ? 1 : value->count); i++) {
		const char *name = value->type->compound.fields[is_variant ? value->count : i].name;

		if (i)
			buffer_add_text(out, ", ");
		format_for_terminal(out, name, strlen(name));
		buffer_add_byte(out, '=');
		text_add_value(out, &value->items[i]);
	}
	buffer_add_byte(out, '}');
}

static void add_elements(struct buffer *out, const struct ctf_value *array)
{
	buffer_add_byte(out, '[');
	for (uint64_t i = 0; i < array->count; i++) {
		struct ctf_value element = ctf_value_element(array, i);

		if (i)
			buffer_add_text(out, ", ");
		if (element.type->kind == CTF_INTEGER)
			add_integer(out, &element, element.type);
		else
			text_add_value(out, &element);
	}
	buffer_add_byte(out, ']');
}

void text_add_value(struct buffer *out, const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;

	if (type->kind == CTF_INTEGER) {
		add_integer(out, value, type);
	} else if (ctf_is_text(type)) {
		buffer_add_byte(out, '"');
		format_for_terminal(out, value->bytes, ctf_value_text_length(value));
		buffer_add_byte(out, '"');
	} else if (type->kind == CTF_FLOAT) {
		format_real(out, value);
	} else if (type->kind == CTF_ENUM) {
		add_enumeration(out, value);
	} else if (type->kind == CTF_ARRAY) {
		add_elements(out, value);
	} else if (type->is_optional) {
		buffer_add_text(out, "none");
	} else {
		add_members(out, value);
	}
}
