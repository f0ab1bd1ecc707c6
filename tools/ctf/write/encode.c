#include "tools/ctf/write/encode.h"

static inline void move_to(struct ctf_encoder *encoder, uint64_t at)
{
	size_t more = (at + 7) / 8 - encoder->buffer.size;

	if (more)
		memset(buffer_reserve(&encoder->buffer, more), 0, more);
	encoder->buffer.size += more;
	encoder->at = at;
}

void ctf_encoder_restart(struct ctf_encoder *encoder, size_t offset)
{
	encoder->buffer.size = 0;
	move_to(encoder, (uint64_t)offset * 8);
}

void ctf_encode_alignment(struct ctf_encoder *encoder, unsigned int align)
{
	move_to(encoder, (encoder->at + align - 1) & ~(uint64_t)(align - 1));
}

void ctf_encode_bytes(struct ctf_encoder *encoder, const void *bytes, size_t size)
{
	buffer_add(&encoder->buffer, bytes, size);
	encoder->at = (uint64_t)encoder->buffer.size * 8;
}

static void encode_number(struct ctf_encoder *encoder, const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;
	const struct ctf_type *unit = type->kind == CTF_INTEGER ? type->integer.unit : NULL;
	unsigned int size = ctf_number_size(type);
	bool is_big_endian = ctf_is_big_endian(type);
	uint64_t at;

	if (unit && !encoder->packs_bit_fields &&
	    encoder->at % unit->integer.size + size > unit->integer.size)
		ctf_encode_alignment(encoder, unit->integer.size);
	at = encoder->at;
	move_to(encoder, at + size);
	for (unsigned int done = 0; done < size; done += 64) {
		unsigned int part = size - done < 64 ? size - done : 64;

		ctf_put_bits(
			encoder->buffer.data, at + done, part, is_big_endian,
			ctf_value_bits(value, is_big_endian ? size - done - part : done, part));
	}
}

void ctf_encode(struct ctf_encoder *encoder, const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;

	if (!type)
		return;
	ctf_encode_alignment(encoder, type->align);
	if (type->kind == CTF_STRING) {
		ctf_encode_bytes(encoder, value->bytes, value->count);
		ctf_encode_bytes(encoder, "", 1);
	} else if (type->kind == CTF_VARIANT) {
		ctf_encode(encoder, value->items);
	} else if (type->kind == CTF_ARRAY && ctf_array_is_packed(type)) {
		ctf_encode_bytes(encoder, value->bytes,
				 value->count * (ctf_number_size(type->array.element) / 8));
	} else if (type->kind == CTF_ARRAY || type->kind == CTF_STRUCT) {
		for (uint64_t i = 0; i < value->count; i++)
			ctf_encode(encoder, &value->items[i]);
	} else {
		encode_number(encoder, value);
	}
}
