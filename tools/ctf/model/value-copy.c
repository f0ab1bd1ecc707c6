#include "tools/ctf/model/value-copy.h"

#include <sys/types.h>

static size_t padded(size_t size)
{
	return (size + sizeof(uint64_t)) & ~(sizeof(uint64_t) - 1);
}

static size_t item_count(const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;

	if (type->kind == CTF_VARIANT)
		return 1;
	if (type->kind == CTF_STRUCT || (type->kind == CTF_ARRAY && !ctf_array_is_packed(type)))
		return value->count;
	return 0;
}

/* -1 if the value has no bytes outside itself. */
static ssize_t byte_count(const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;

	if (type->kind == CTF_STRING)
		return value->count;
	if (type->kind == CTF_ARRAY && ctf_array_is_packed(type))
		return value->count * ctf_number_size(type->array.element) / 8;
	if (ctf_number_size(type) > 64)
		return (value->count % 8 + ctf_number_size(type) + 7) / 8;
	return -1;
}

static size_t size_of_copy(const struct ctf_value *value)
{
	size_t count = item_count(value);
	size_t size = count * sizeof(*value);

	for (size_t i = 0; i < count; i++)
		size += size_of_copy(&value->items[i]);
	return byte_count(value) < 0 ? size : padded(byte_count(value));
}

/* Points the value at copies of its parts, and returns the end of those. */
static char *copy_parts(struct ctf_value *value, char *to)
{
	struct ctf_value *items = (void *)to;
	size_t count = item_count(value);
	ssize_t size = byte_count(value);

	if (size >= 0) {
		value->bytes = memcpy(to, value->bytes, size);
		to[size] = '\0';
		return to + padded(size);
	}
	if (count)
		value->items = memcpy(items, value->items, count * sizeof(*value));
	to += count * sizeof(*value);
	for (size_t i = 0; i < count; i++)
		to = copy_parts(&items[i], to);
	return to;
}

static bool has_only_small_integers(const struct ctf_value *value)
{
	for (size_t i = 0; value->type->kind == CTF_STRUCT && i < value->count; i++) {
		const struct ctf_type *type = value->items[i].type;

		if (type->kind != CTF_INTEGER || type->integer.size > 64)
			return false;
	}
	return value->type->kind == CTF_STRUCT;
}

struct ctf_value ctf_value_copy(struct ctf_value value, struct buffer *storage)
{
	size_t size = value.count * sizeof(value);

	if (value.type && value.count && has_only_small_integers(&value))
		value.items = memcpy(buffer_reserve(storage, size), value.items, size);
	else if (value.type)
		copy_parts(&value, buffer_reserve(storage, size_of_copy(&value)));
	return value;
}
