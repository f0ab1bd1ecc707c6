#include "tools/ctf/model/value.h"

#include <float.h>
#include <math.h>

struct ctf_value ctf_value_element(const struct ctf_value *array, uint64_t index)
{
	const struct ctf_type *type = array->type->array.element;
	unsigned int size = ctf_number_size(type);
	uint64_t bits;

	if (!ctf_array_is_packed(array->type))
		return array->items[index];
	bits = ctf_get_bits(array->bytes, index * size, size, ctf_is_big_endian(type));
	return (struct ctf_value){ .type = type,
				   .bits = ctf_is_signed(type) ? ctf_extend_sign(bits, size) :
								 bits };
}

const struct ctf_value *ctf_value_member(const struct ctf_value *compound, const char *name)
{
	const struct ctf_type *type = compound->type;
	int index;

	if (!type || (type->kind != CTF_STRUCT && type->kind != CTF_VARIANT))
		return NULL;
	index = ctf_field_index(type, name);
	if (type->kind == CTF_VARIANT)
		return (uint64_t)index == compound->count ? compound->items : NULL;
	return index < 0 ? NULL : &compound->items[index];
}

const struct ctf_value *ctf_value_with_role(const struct ctf_value *value, unsigned int role)
{
	const struct ctf_value *found = NULL;

	if (value->type->roles & role)
		return value;
	if (value->type->kind == CTF_VARIANT)
		return ctf_value_with_role(value->items, role);
	for (size_t i = value->type->kind == CTF_STRUCT ? value->count : 0; i-- && !found;)
		found = ctf_value_with_role(&value->items[i], role);
	return found;
}

static bool has_any_bit(const struct ctf_value *map, const struct ctf_mapping *bits)
{
	for (uint64_t at = bits->low; at <= bits->high; at += 64) {
		if (ctf_value_bits(map, at, bits->high - at < 64 ? bits->high - at + 1 : 64))
			return true;
	}
	return false;
}

const char *ctf_value_next_flag(const struct ctf_value *map, size_t *index)
{
	const struct ctf_mapping *flags = map->type->integer.flags;
	size_t count = map->type->integer.flag_count;
	const char *label;

	while (*index < count && !has_any_bit(map, &flags[*index]))
		++*index;
	label = *index < count ? flags[*index].label : NULL;
	/* The ranges of one flag are together, and share the text of its name. */
	while (*index < count && flags[*index].label == label)
		++*index;
	return label;
}

uint64_t ctf_value_bits(const struct ctf_value *number, unsigned int lowest, unsigned int size)
{
	unsigned int width = ctf_number_size(number->type);
	bool is_big_endian = ctf_is_big_endian(number->type);

	if (width <= 64)
		return number->bits >> lowest & ctf_mask(size);
	return ctf_get_bits(number->bytes,
			    number->count % 8 + (is_big_endian ? width - lowest - size : lowest),
			    size, is_big_endian);
}

static double convert_any_format(const struct ctf_value *number)
{
	unsigned int exponent_bits = number->type->floating.exponent_bits;
	unsigned int fraction_bits = number->type->floating.mantissa_bits - 1;
	unsigned int kept = fraction_bits < 63 ? fraction_bits : 63;
	uint64_t fraction = kept ? ctf_value_bits(number, fraction_bits - kept, kept) : 0;
	uint64_t exponent = ctf_value_bits(number, fraction_bits, exponent_bits);
	int bias = (int)(ctf_mask(exponent_bits) / 2);
	double magnitude;

	if (exponent == ctf_mask(exponent_bits))
		magnitude = fraction ? NAN : INFINITY;
	else if (exponent)
		magnitude = ldexp((double)(fraction | UINT64_C(1) << kept),
				  (int)exponent - bias - (int)kept);
	else
		magnitude = ldexp((double)fraction, 1 - bias - (int)kept);
	return ctf_value_bits(number, fraction_bits + exponent_bits, 1) ? -magnitude : magnitude;
}

double ctf_value_double(const struct ctf_value *number)
{
	unsigned int size = ctf_number_size(number->type);
	unsigned int precision = number->type->floating.mantissa_bits;
	union {
		uint64_t bits;
		double real;
		float single;
	} native = { number->bits };

	if (size == 64 && precision == DBL_MANT_DIG)
		return native.real;
	return size == 32 && precision == FLT_MANT_DIG ? native.single : convert_any_format(number);
}

const char *ctf_value_label(const struct ctf_value *enumeration)
{
	const struct ctf_type *type = enumeration->type;

	for (size_t i = 0; i < type->enumeration.count; i++) {
		if (ctf_mapping_holds(&type->enumeration.mappings[i], enumeration->bits))
			return type->enumeration.mappings[i].label;
	}
	return NULL;
}
