#include "tools/sessiond/encode/encode-fields.h"

#include <string.h>

#include "liblttctf/shared/sys.h"
#include "tools/ctf/model/bits.h"

struct field_cursor {
	const struct lttctf_field *fields;
	const uint64_t *slots;
	const char *bytes; /* of the next string or list */
	const char *end;
	char *out;
	unsigned int spare_bits; /* in the byte before `out` */
	enum bit_fields bit_fields;
};

bool bit_fields_fit(const struct lttctf_event_layout *layout,
		    const struct lttctf_event_record *record)
{
	for (size_t i = 0; i < layout->field_count; i++) {
		const struct lttctf_field *field = &layout->fields[i];

		if (field->type == LTTCTF_TYPE_BITS &&
		    !lttctf_integer_fits(record->slots[field->slot], field->element, field->count))
			return false;
	}
	return true;
}

/* We are little-endian, so storing all 8 bytes and advancing by `size` narrows the value. */
static void put_number(struct field_cursor *cursor, uint64_t value, size_t size)
{
	memcpy(cursor->out, &value, sizeof(value));
	cursor->out += size;
}

static void put_bits(struct field_cursor *cursor, uint64_t value, unsigned int width)
{
	unsigned int spare = cursor->spare_bits;
	unsigned int new_bytes = (width + 7 - spare) / 8;

	value &= ctf_mask(width);
	if (spare)
		cursor->out[-1] = (char)(cursor->out[-1] | value << (8 - spare));
	put_number(cursor, value >> spare, new_bytes);
	cursor->spare_bits = spare + 8 * new_bytes - width;
}

static void put_bytes(struct field_cursor *cursor, const char *bytes, size_t size)
{
	cursor->out = mempcpy(cursor->out, bytes, size);
}

/* Returns the size of the first `*count` strings, and lowers `*count` if there are fewer. */
static size_t size_of_strings(const char *bytes, size_t size, uint64_t *count)
{
	uint64_t wanted = *count;
	const char *terminator;
	size_t used = 0;

	for (*count = 0; *count < wanted && (terminator = memchr(bytes + used, '\0', size - used));
	     ++*count)
		used = (size_t)(terminator - bytes) + 1;
	return used;
}

static bool put_list(struct field_cursor *cursor, const struct lttctf_field *field,
		     const char *bytes, size_t size)
{
	uint64_t count = UINT64_MAX;

	if (field->type == LTTCTF_TYPE_STRING_LIST) {
		size = size_of_strings(bytes, size, &count);
	} else if (field->element == LTTCTF_TYPE_STRING) {
		count = cursor->slots[field->slot + 1] / sizeof(char *);
		size = size_of_strings(bytes, size, &count);
	} else {
		size_t each = lttctf_element_bytes(lttctf_field_element(field));

		count = size / each;
		size = count * each;
	}
	if (field->type != LTTCTF_TYPE_ARRAY)
		put_number(cursor, count, sizeof(uint32_t));
	else if (count != field->count)
		return false;
	put_bytes(cursor, bytes, size);
	return true;
}

/* Returns the bytes of a string or list, or NULL if the record is too short. */
static const char *consume_bytes(struct field_cursor *cursor, const struct lttctf_field *field)
{
	const char *bytes = cursor->bytes;
	uint64_t size = cursor->slots[field->slot];

	if (size > (size_t)(cursor->end - bytes))
		return NULL;
	cursor->bytes += size;
	return bytes;
}

static bool has_bytes(const struct lttctf_field *field)
{
	return field->type == LTTCTF_TYPE_STRING || lttctf_type_is_list(field->type);
}

static bool put_string_or_list(struct field_cursor *cursor, const struct lttctf_field *field)
{
	const char *bytes = consume_bytes(cursor, field);
	size_t size = cursor->slots[field->slot];

	if (!bytes)
		return false;
	if (field->type != LTTCTF_TYPE_STRING)
		return put_list(cursor, field, bytes, size);
	/* A string that was shortened while it was copied ends at its new terminator. */
	put_bytes(cursor, bytes, strnlen(bytes, size));
	*cursor->out++ = '\0';
	return true;
}

static bool skip_fields(struct field_cursor *cursor, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++) {
		if (has_bytes(&cursor->fields[i]) && !consume_bytes(cursor, &cursor->fields[i]))
			return false;
	}
	return true;
}

static bool put_fields(struct field_cursor *cursor, size_t first, size_t end);

static bool put_variant(struct field_cursor *cursor, size_t index)
{
	const struct lttctf_field *variant = &cursor->fields[index];
	size_t size = lttctf_integer_bytes(variant->element);
	/* Narrow the tag as the trace will. A negative one then selects no option. */
	uint64_t tag = cursor->slots[variant->slot] & ctf_mask(8 * size);
	size_t chosen = index + 1;
	size_t after;

	put_number(cursor, tag, size);
	for (; tag && chosen < variant->next; tag--)
		chosen = cursor->fields[chosen].next;
	after = chosen < variant->next ? cursor->fields[chosen].next : chosen;
	return skip_fields(cursor, index + 1, chosen) && put_fields(cursor, chosen, after) &&
	       skip_fields(cursor, after, variant->next);
}

static bool put_field(struct field_cursor *cursor, size_t index)
{
	const struct lttctf_field *field = &cursor->fields[index];

	if (field->type == LTTCTF_TYPE_BITS && cursor->bit_fields == BIT_FIELDS_PACKED) {
		put_bits(cursor, cursor->slots[field->slot], field->count);
		return true;
	}
	cursor->spare_bits = 0; /* all else is aligned to a byte */
	if (has_bytes(field))
		return put_string_or_list(cursor, field);
	if (field->type == LTTCTF_TYPE_STRUCT)
		return put_fields(cursor, index + 1, field->next);
	if (field->type == LTTCTF_TYPE_VARIANT)
		return put_variant(cursor, index);
	put_number(cursor, cursor->slots[field->slot],
		   lttctf_element_bytes(field->element ? field->element : field->type));
	return true;
}

static bool put_fields(struct field_cursor *cursor, size_t first, size_t end)
{
	for (size_t i = first; i < end; i = cursor->fields[i].next) {
		if (!put_field(cursor, i))
			return false;
	}
	return true;
}

char *encode_fields(char *out, const struct lttctf_event_layout *layout,
		    const struct lttctf_event_record *record, enum bit_fields bit_fields,
		    unsigned int *spare_bits)
{
	struct field_cursor cursor = {
		.fields = layout->fields,
		.slots = record->slots,
		.bytes = (const char *)&record->slots[layout->slot_count],
		.end = (const char *)record + record->head.size,
		.out = out,
		.bit_fields = bit_fields,
	};

	if (!put_fields(&cursor, 0, layout->field_count) ||
	    lttctf_round_up(cursor.bytes - (const char *)record, sizeof(uint64_t)) !=
		    record->head.size)
		return NULL;
	*spare_bits = cursor.spare_bits;
	return cursor.out;
}
