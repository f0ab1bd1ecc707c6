/* Decoded values. They point into the packet and the decoder's pool, and last as long as those. */
#ifndef LTTCTF_CTF_MODEL_VALUE_H
#define LTTCTF_CTF_MODEL_VALUE_H

#include "tools/ctf/model/bits.h"
#include "tools/ctf/model/types.h"

/*
 *                           holds           count
 * number of up to 64 bits   bits            its position in the packet
 * wider number              bytes           its position in the packet
 * string                    bytes           its length
 * packed array              bytes           elements
 * other array, structure    items           elements or fields
 * variant                   items (one)     the option's index
 *
 * The bits of a signed integer are sign-extended. A scope that is not declared has no type.
 */
struct ctf_value {
	const struct ctf_type *type;
	union {
		uint64_t bits;
		const char *bytes;
		const struct ctf_value *items;
	};
	uint64_t count;
};

/* Whether the elements are numbers of whole bytes, with nothing between them. */
static inline bool ctf_array_is_packed(const struct ctf_type *array)
{
	const struct ctf_type *element = array->array.element;
	unsigned int size = ctf_number_size(element);

	return size && size <= 64 && element->align % 8 == 0 && !(size & (element->align - 1)) &&
	       !element->stored.form;
}

/* A string, or an array of characters. */
static inline bool ctf_is_text(const struct ctf_type *type)
{
	const struct ctf_type *element = type->kind == CTF_ARRAY ? type->array.element : NULL;

	if (!element)
		return type->kind == CTF_STRING;
	return element->kind == CTF_INTEGER && element->integer.is_text &&
	       element->integer.size == 8 && element->align == 8;
}

/* Text in base 16 is the data of a call, which may hold any bytes. */
static inline bool ctf_text_is_raw(const struct ctf_type *text)
{
	return text->kind == CTF_ARRAY && text->array.element->integer.base == 16;
}

/* The length of text, which ends early at a null character unless it is raw. */
static inline size_t ctf_value_text_length(const struct ctf_value *text)
{
	return text->type->kind == CTF_STRING || ctf_text_is_raw(text->type) ?
		       text->count :
		       ctf_text_length(text->bytes, text->count);
}

struct ctf_value ctf_value_element(const struct ctf_value *array, uint64_t index);

/* The field of a structure or the chosen option of a variant that has this name, or NULL. */
const struct ctf_value *ctf_value_member(const struct ctf_value *compound, const char *name);

/* The last field with this role, at any depth, or NULL. */
const struct ctf_value *ctf_value_with_role(const struct ctf_value *value, unsigned int role);

/* The next flag of a bit map that is set, from `*index` on, or NULL. Start with 0. */
const char *ctf_value_next_flag(const struct ctf_value *map, size_t *index);

/* `size` bits of a number of any width, from bit `lowest` up. */
uint64_t ctf_value_bits(const struct ctf_value *number, unsigned int lowest, unsigned int size);

/* A floating point number of any format, as nearly as a double can hold it. */
double ctf_value_double(const struct ctf_value *number);

/* The first label whose range holds an enumeration's value, or NULL. */
const char *ctf_value_label(const struct ctf_value *enumeration);

#endif
