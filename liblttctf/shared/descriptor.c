#include "liblttctf/shared/descriptor.h"

#include <string.h>

#define ROW_NUMBERS_SIZE (2 * sizeof(uint64_t))

struct parser {
	const char *at;
	const char *end;
	struct lttctf_event_layout *layout;
	unsigned int parsed;
};

const char *lttctf_row_read(const char *at, struct lttctf_row *row)
{
	memcpy(&row->low, at, sizeof(row->low));
	memcpy(&row->high, at + sizeof(row->low), sizeof(row->high));
	row->text = at + ROW_NUMBERS_SIZE;
	return row->text + strlen(row->text) + 1;
}

static bool has_text_after(const struct parser *parser, size_t skipped)
{
	size_t left = (size_t)(parser->end - parser->at);

	return left > skipped && memchr(parser->at + skipped, '\0', left - skipped);
}

static bool parse_name(struct parser *parser, const char **name)
{
	if (!has_text_after(parser, 0) || !*parser->at)
		return false;
	*name = parser->at;
	parser->at += strlen(*name) + 1;
	return true;
}

static bool parse_row(struct parser *parser, struct lttctf_row *row)
{
	if (!has_text_after(parser, ROW_NUMBERS_SIZE))
		return false;
	parser->at = lttctf_row_read(parser->at, row);
	return true;
}

static bool is_single_value(uint8_t type)
{
	return (type >= LTTCTF_TYPE_BOOL && type <= LTTCTF_TYPE_POINTER) ||
	       lttctf_type_is_integer(type);
}

static bool is_host_integer(uint8_t type)
{
	return lttctf_type_is_integer(type) && !(type & LTTCTF_INTEGER_NETWORK);
}

static bool has_valid_parameters(const struct lttctf_field *field)
{
	uint32_t count = field->count;

	switch (field->type) {
	case LTTCTF_TYPE_BITS:
		return is_host_integer(field->element) && count >= 1 && count <= 64;
	case LTTCTF_TYPE_ARRAY:
		return is_single_value(field->element) && count >= 1 &&
		       count <= LTTCTF_MAX_ARRAY_LENGTH;
	case LTTCTF_TYPE_SEQUENCE:
		return is_single_value(field->element) && count == 0;
	case LTTCTF_TYPE_TEXT:
		return (field->element == LTTCTF_TYPE_INTEGER ||
			field->element == LTTCTF_RAW_BYTE) &&
		       count == 0;
	case LTTCTF_TYPE_STRUCT:
		return field->element == 0 && count >= 1;
	default:
		return is_host_integer(field->element) && count >= 1;
	}
}

static bool is_valid_label(const struct lttctf_row *label, uint8_t type)
{
	unsigned int bits = 8 * lttctf_integer_bytes(type);
	bool is_ordered = type & LTTCTF_INTEGER_SIGNED ?
				  (int64_t)label->low <= (int64_t)label->high :
				  label->low <= label->high;

	return *label->text && is_ordered && lttctf_integer_fits(label->low, type, bits) &&
	       lttctf_integer_fits(label->high, type, bits);
}

static bool parse_rows(struct parser *parser, struct lttctf_field *field)
{
	struct lttctf_row row;

	if (!parse_row(parser, &row) || row.low > UINT8_MAX || row.high > UINT32_MAX)
		return false;
	field->element = row.low;
	field->count = row.high;
	field->labels = parser->at;
	if (!has_valid_parameters(field))
		return false;
	for (uint32_t i = 0; field->type == LTTCTF_TYPE_ENUM && i < field->count; i++) {
		if (!parse_row(parser, &row) || !is_valid_label(&row, field->element))
			return false;
	}
	return true;
}

static bool parse_type(struct parser *parser, struct lttctf_field *field)
{
	uint8_t type = field->type;

	if (lttctf_type_has_rows(type))
		return parse_rows(parser, field);
	if (!lttctf_type_is_short_sequence(type))
		return is_single_value(type) || lttctf_type_is_list(type);
	field->type = LTTCTF_TYPE_SEQUENCE;
	field->element = (type & 7) | (type & 8 ? LTTCTF_TYPE_INTEGER : 0);
	return is_single_value(field->element);
}

static void assign_slots(struct lttctf_event_layout *layout, struct lttctf_field *field)
{
	bool is_list = lttctf_type_is_list(field->type);
	bool has_strings =
		field->type == LTTCTF_TYPE_STRING || field->element == LTTCTF_TYPE_STRING;

	field->slot = layout->slot_count;
	if (has_strings)
		layout->string_slots |= UINT64_C(1) << field->slot;
	if (is_list)
		layout->list_slots |= UINT64_C(1) << field->slot;
	layout->slot_count += has_strings || is_list ? 2 : field->type != LTTCTF_TYPE_STRUCT;
}

static bool parse_field(struct parser *parser)
{
	struct lttctf_field *field = &parser->layout->fields[parser->parsed];

	if (parser->parsed == parser->layout->field_count ||
	    parser->parsed == LTTCTF_MAX_RECORDED_FIELDS || parser->at == parser->end)
		return false;
	*field = (struct lttctf_field){ .type = *parser->at++ };
	if (!parse_name(parser, &field->name) ||
	    (parser->parsed++ == LTTCTF_MAX_FIELDS && !lttctf_type_is_integer(field->type)))
		return false;
	if (!parse_type(parser, field))
		return false;
	assign_slots(parser->layout, field);
	for (uint32_t i = 0; lttctf_type_holds_fields(field->type) && i < field->count; i++) {
		if (!parse_field(parser))
			return false;
	}
	field->next = parser->parsed;
	return true;
}

static bool parse_span_id(struct parser *parser)
{
	struct lttctf_event_layout *layout = parser->layout;

	if (layout->span_id_slot >= 0 || !has_text_after(parser, 0) ||
	    strcmp(parser->at, LTTCTF_SPAN_ID_FIELD) != 0)
		return false;
	parser->at += sizeof(LTTCTF_SPAN_ID_FIELD);
	layout->span_id_slot = (int)layout->slot_count++;
	layout->field_count--;
	return true;
}

bool lttctf_descriptor_parse(const struct lttctf_descriptor *descriptor, size_t available,
			     struct lttctf_event_layout *layout)
{
	struct parser parser = { .at = lttctf_descriptor_name(descriptor), .layout = layout };

	if (available < sizeof(*descriptor) || descriptor->size < sizeof(*descriptor) ||
	    descriptor->size > available || descriptor->version != LTTCTF_DESCRIPTOR_VERSION)
		return false;

	parser.end = (const char *)descriptor + descriptor->size;
	layout->field_count = descriptor->field_count;
	layout->slot_count = 0;
	layout->span_id_slot = -1;
	layout->string_slots = 0;
	layout->list_slots = 0;
	if (!parse_name(&parser, &layout->name))
		return false;
	while (parser.parsed < layout->field_count) {
		if (!parse_span_id(&parser) && !parse_field(&parser))
			return false;
	}
	return parser.at == parser.end;
}
