#include "tools/ctf/model/types.h"

#include <stdlib.h>
#include <string.h>

#include "tools/common/arena.h"
#include "tools/ctf/model/bits.h"

void ctf_add_field(struct arena *arena, struct ctf_type *compound, const struct ctf_field *field)
{
	const struct ctf_type *type = field->type;
	struct ctf_field *fields = arena_extend(arena, compound->compound.fields,
						compound->compound.count, sizeof(*fields));

	fields[compound->compound.count++] = *field;
	compound->compound.fields = fields;
	if (compound->kind != CTF_STRUCT)
		return;
	ctf_raise_alignment(compound, type->align);
	if (type->kind == CTF_INTEGER && type->integer.unit)
		ctf_raise_alignment(compound, type->integer.unit->align);
}

int ctf_field_index(const struct ctf_type *compound, const char *name)
{
	for (size_t i = 0; compound && i < compound->compound.count; i++) {
		if (strcmp(compound->compound.fields[i].name, name) == 0)
			return (int)i;
	}
	return -1;
}

static bool is_word(const char *word, const char *text, size_t length)
{
	return strncmp(word, text, length) == 0 && word[length] == '\0';
}

int ctf_field_index_as_spelled(const struct ctf_type *compound, const char *name, size_t length)
{
	int unescaped = -1;

	for (size_t i = 0; i < compound->compound.count; i++) {
		const struct ctf_field *field = &compound->compound.fields[i];
		const char *spelling = field->spelling ?: field->name;

		if (is_word(spelling, name, length))
			return (int)i;
		if (unescaped < 0 && spelling[0] == '_' && is_word(spelling + 1, name, length))
			unescaped = (int)i;
	}
	return unescaped;
}

struct ctf_choice ctf_choice_by_label(const struct ctf_type *variant,
				      const struct ctf_mapping *mapping)
{
	int option = ctf_field_index_as_spelled(variant, mapping->label, strlen(mapping->label));

	return (struct ctf_choice){ *mapping, .option = option };
}

/* In CTF 2 any integer can be a tag, since the options have ranges of their own. */
static const char *selector_problem(const struct ctf_type *referrer, const struct ctf_type *target)
{
	const struct ctf_reference *reference = referrer->reference;
	const struct ctf_type *integer = ctf_integer_of(target);

	if (!reference->choice_count)
		return integer && integer->integer.is_boolean ?
			       NULL :
			       "is not a boolean, so the field needs selector-field-ranges";
	if (!integer || integer->integer.is_boolean || integer->integer.size > 64)
		return "is not an integer of up to 64 bits";
	for (size_t i = 0; i < reference->choice_count; i++) {
		const struct ctf_mapping *range = &reference->choices[i].values;

		if (reference->is_signed != integer->integer.is_signed &&
		    (int64_t)(range->low | range->high) < 0)
			return "cannot hold the values in selector-field-ranges";
	}
	return NULL;
}

const char *ctf_reference_problem(const struct ctf_type *referrer, const struct ctf_type *target)
{
	if (referrer->kind == CTF_ARRAY)
		return ctf_integer_of(target) && !ctf_is_signed(target) &&
				       ctf_number_size(target) <= 64 ?
			       NULL :
			       "is not an unsigned integer of up to 64 bits";
	if (referrer->reference->names)
		return selector_problem(referrer, target);
	if (target->kind != CTF_ENUM)
		return "is not an enumeration";
	for (size_t i = 0; i < target->enumeration.count; i++) {
		const char *label = target->enumeration.mappings[i].label;

		if (ctf_field_index_as_spelled(referrer, label, strlen(label)) >= 0)
			return NULL;
	}
	return "has no label that names an option of the variant";
}

static int compare_choices(const void *one, const void *other, void *sign)
{
	return ctf_compare(((const struct ctf_choice *)one)->values.low ^ *(uint64_t *)sign,
			   ((const struct ctf_choice *)other)->values.low ^ *(uint64_t *)sign);
}

bool ctf_sort_choices(struct ctf_choice *choices, size_t count, bool is_signed)
{
	uint64_t sign = (uint64_t)is_signed << 63;
	const struct ctf_choice *furthest = choices;

	if (count)
		qsort_r(choices, count, sizeof(*choices), compare_choices, &sign);
	for (size_t i = 1; i < count; i++) {
		if (choices[i].option != furthest->option &&
		    ctf_mapping_holds(&furthest->values, choices[i].values.low))
			return false;
		if ((choices[i].values.high ^ sign) > (furthest->values.high ^ sign))
			furthest = &choices[i];
	}
	return true;
}

static inline __int128_t to_ns(uint64_t cycles, uint64_t frequency)
{
	return frequency == CTF_NS_PER_SECOND ? cycles :
						(__uint128_t)cycles * CTF_NS_PER_SECOND / frequency;
}

int64_t ctf_clock_to_ns(const struct ctf_clock *clock, uint64_t cycles)
{
	__int128_t ns = cycles;

	/* Each part is rounded down by itself, which gives the times that babeltrace2 shows. */
	if (clock)
		ns = (__int128_t)clock->offset_seconds * CTF_NS_PER_SECOND +
		     to_ns(clock->offset_cycles, clock->frequency) +
		     to_ns(cycles, clock->frequency);
	if (ns > INT64_MAX)
		return INT64_MAX;
	return ns < INT64_MIN ? INT64_MIN : (int64_t)ns;
}
