#include "tools/reader/values.h"

static struct ctf_value from_public(struct lttctf_value value)
{
	struct ctf_value result;

	memcpy(&result, &value, sizeof(result));
	return result;
}

enum lttctf_value_kind lttctf_value_kind_of(struct lttctf_value value)
{
	static const enum lttctf_value_kind kinds[] = {
		[CTF_INTEGER] = LTTCTF_VALUE_UNSIGNED, [CTF_FLOAT] = LTTCTF_VALUE_REAL,
		[CTF_ENUM] = LTTCTF_VALUE_ENUM,	       [CTF_STRUCT] = LTTCTF_VALUE_STRUCT,
		[CTF_VARIANT] = LTTCTF_VALUE_VARIANT,  [CTF_ARRAY] = LTTCTF_VALUE_ARRAY,
	};
	const struct ctf_type *type = from_public(value).type;

	if (!type || type->is_optional)
		return LTTCTF_VALUE_NONE;
	if (ctf_is_text(type))
		return LTTCTF_VALUE_TEXT;
	return type->kind == CTF_INTEGER && type->integer.is_signed ? LTTCTF_VALUE_SIGNED :
								      kinds[type->kind];
}

unsigned int lttctf_value_size(struct lttctf_value value)
{
	return from_public(value).type ? ctf_number_size(from_public(value).type) : 0;
}

uint64_t lttctf_value_word(struct lttctf_value value, unsigned int index)
{
	const struct ctf_value number = from_public(value);
	int64_t left = lttctf_value_size(value) - (int64_t)64 * index;

	return left > 0 ? ctf_value_bits(&number, 64 * index, left < 64 ? left : 64) : 0;
}

uint64_t lttctf_value_unsigned(struct lttctf_value value)
{
	const struct ctf_value number = from_public(value);

	if (!number.type || !ctf_integer_of(number.type))
		return 0;
	return ctf_number_size(number.type) <= 64 ? number.bits : lttctf_value_word(value, 0);
}

int64_t lttctf_value_signed(struct lttctf_value value)
{
	return (int64_t)lttctf_value_unsigned(value);
}

double lttctf_value_real(struct lttctf_value value)
{
	const struct ctf_value number = from_public(value);

	return number.type && number.type->kind == CTF_FLOAT ? ctf_value_double(&number) : 0;
}

const char *lttctf_value_text(struct lttctf_value value, size_t *length)
{
	const struct ctf_value text = from_public(value);
	bool is_text = text.type && ctf_is_text(text.type);

	*length = is_text ? ctf_value_text_length(&text) : 0;
	return is_text ? text.bytes : NULL;
}

const char *lttctf_value_label(struct lttctf_value value)
{
	const struct ctf_value number = from_public(value);

	if (number.type && number.type->kind == CTF_INTEGER)
		return ctf_value_next_flag(&number, &(size_t){ 0 });
	return number.type && number.type->kind == CTF_ENUM ? ctf_value_label(&number) : NULL;
}

size_t lttctf_value_count(struct lttctf_value value)
{
	const struct ctf_type *type = from_public(value).type;

	if (type && (type->kind == CTF_STRUCT || type->kind == CTF_ARRAY))
		return from_public(value).count;
	return type && type->kind == CTF_VARIANT;
}

struct lttctf_value lttctf_value_at(struct lttctf_value value, size_t index)
{
	const struct ctf_value compound = from_public(value);
	struct ctf_value element;

	if (index >= lttctf_value_count(value))
		return to_public(NULL);
	element = compound.type->kind == CTF_ARRAY ? ctf_value_element(&compound, index) :
						     compound.items[index];
	return to_public(&element);
}

const char *lttctf_value_name_at(struct lttctf_value value, size_t index)
{
	const struct ctf_value compound = from_public(value);

	if (index >= lttctf_value_count(value) || compound.type->kind == CTF_ARRAY)
		return NULL;
	return compound.type->compound
		.fields[compound.type->kind == CTF_VARIANT ? compound.count : index]
		.name;
}

struct lttctf_value lttctf_value_member(struct lttctf_value value, const char *name)
{
	const struct ctf_value compound = from_public(value);

	return to_public(ctf_value_member(&compound, name));
}

struct lttctf_value lttctf_item_field(const struct lttctf_item *item, const char *name)
{
	const struct lttctf_value scopes[] = { item->fields, item->context, item->stream_context,
					       item->packet_context };
	struct lttctf_value field = to_public(NULL);

	for (size_t i = 0; !from_public(field).type && i < sizeof(scopes) / sizeof(*scopes); i++)
		field = lttctf_value_member(scopes[i], name);
	return field;
}
