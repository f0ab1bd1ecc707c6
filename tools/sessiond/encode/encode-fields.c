#include "tools/sessiond/encode/encode-fields.h"

#include <string.h>

#include "liblttctf/shared/sys.h"
#include "tools/ctf/model/bits.h"

struct walk {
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

/* Little-endian, so storing a whole slot and moving on by the field's size narrows it. */
static void put_number(struct walk *walk, uint64_t value, size_t size)
{
	memcpy(walk->out, &value, sizeof(value));
	walk->out += size;
}

static void put_bits(struct walk *walk, uint64_t value, unsigned int width)
{
	unsigned int spare = walk->spare_bits;
	unsigned int new_bytes = (width + 7 - spare) / 8;

	value &= ctf_mask(width);
	if (spare)
		walk->out[-1] = (char)(walk->out[-1] | value << (8 - spare));
	put_number(walk, value >> spare, new_bytes);
	walk->spare_bits = spare + 8 * new_bytes - width;
}

static void put_bytes(struct walk *walk, const char *bytes, size_t size)
{
	walk->out = mempcpy(walk->out, bytes, size);
}

/* The size of the first strings, at most `*count` of them. Sets that to how many there are. */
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

static bool put_list(struct walk *walk, const struct lttctf_field *field, const char *bytes,
		     size_t size)
{
	uint64_t count = UINT64_MAX;

	if (field->type == LTTCTF_TYPE_STRING_LIST) {
		size = size_of_strings(bytes, size, &count);
	} else if (field->element == LTTCTF_TYPE_STRING) {
		count = walk->slots[field->slot + 1] / sizeof(char *);
		size = size_of_strings(bytes, size, &count);
	} else {
		size_t each = lttctf_element_bytes(lttctf_field_element(field));

		count = size / each;
		size = count * each;
	}
	if (field->type != LTTCTF_TYPE_ARRAY)
		put_number(walk, count, sizeof(uint32_t));
	else if (count != field->count)
		return false;
	put_bytes(walk, bytes, size);
	return true;
}

/* Returns NULL if the record is too short for them. */
static const char *take_bytes(struct walk *walk, const struct lttctf_field *field)
{
	const char *bytes = walk->bytes;
	uint64_t size = walk->slots[field->slot];

	if (size > (size_t)(walk->end - bytes))
		return NULL;
	walk->bytes += size;
	return bytes;
}

static bool has_bytes(const struct lttctf_field *field)
{
	return field->type == LTTCTF_TYPE_STRING || lttctf_type_is_list(field->type);
}

static bool put_string_or_list(struct walk *walk, const struct lttctf_field *field)
{
	const char *bytes = take_bytes(walk, field);
	size_t size = walk->slots[field->slot];

	if (!bytes)
		return false;
	if (field->type != LTTCTF_TYPE_STRING)
		return put_list(walk, field, bytes, size);
	/* A string that was shortened while it was copied ends at its new terminator. */
	put_bytes(walk, bytes, strnlen(bytes, size));
	*walk->out++ = '\0';
	return true;
}

static bool skip_fields(struct walk *walk, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++) {
		if (has_bytes(&walk->fields[i]) && !take_bytes(walk, &walk->fields[i]))
			return false;
	}
	return true;
}

static bool put_fields(struct walk *walk, size_t first, size_t end);

static bool put_variant(struct walk *walk, size_t index)
{
	const struct lttctf_field *variant = &walk->fields[index];
	size_t size = lttctf_integer_bytes(variant->element);
	/* As the trace will have it. A negative one is beyond every option. */
	uint64_t tag = walk->slots[variant->slot] & ctf_mask(8 * size);
	size_t chosen = index + 1;
	size_t after;

	put_number(walk, tag, size);
	for (; tag && chosen < variant->next; tag--)
		chosen = walk->fields[chosen].next;
	after = chosen < variant->next ? walk->fields[chosen].next : chosen;
	return skip_fields(walk, index + 1, chosen) && put_fields(walk, chosen, after) &&
	       skip_fields(walk, after, variant->next);
}

static bool put_field(struct walk *walk, size_t index)
{
	const struct lttctf_field *field = &walk->fields[index];

	if (field->type == LTTCTF_TYPE_BITS && walk->bit_fields == BIT_FIELDS_PACKED) {
		put_bits(walk, walk->slots[field->slot], field->count);
		return true;
	}
	walk->spare_bits = 0; /* all else is aligned to a byte */
	if (has_bytes(field))
		return put_string_or_list(walk, field);
	if (field->type == LTTCTF_TYPE_STRUCT)
		return put_fields(walk, index + 1, field->next);
	if (field->type == LTTCTF_TYPE_VARIANT)
		return put_variant(walk, index);
	put_number(walk, walk->slots[field->slot],
		   lttctf_element_bytes(field->element ? field->element : field->type));
	return true;
}

static bool put_fields(struct walk *walk, size_t first, size_t end)
{
	for (size_t i = first; i < end; i = walk->fields[i].next) {
		if (!put_field(walk, i))
			return false;
	}
	return true;
}

char *encode_fields(char *out, const struct lttctf_event_layout *layout,
		    const struct lttctf_event_record *record, enum bit_fields bit_fields,
		    unsigned int *spare_bits)
{
	struct walk walk = {
		.fields = layout->fields,
		.slots = record->slots,
		.bytes = (const char *)&record->slots[layout->slot_count],
		.end = (const char *)record + record->head.size,
		.out = out,
		.bit_fields = bit_fields,
	};

	if (!put_fields(&walk, 0, layout->field_count) ||
	    lttctf_round_up(walk.bytes - (const char *)record, sizeof(uint64_t)) !=
		    record->head.size)
		return NULL;
	*spare_bits = walk.spare_bits;
	return walk.out;
}
