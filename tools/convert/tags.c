#include "tools/convert/tags.h"

#include "tools/ctf/model/bits.h"

struct ranges {
	struct ctf_mapping *items;
	size_t count;
};

bool tags_set_choices(struct arena *arena, struct ctf_reference *reference,
		      const struct ctf_type *tag, const struct ctf_step *variant)
{
	struct ctf_choice *choices =
		arena_copy(arena, variant->choices, variant->size * sizeof(*choices));

	reference->choices = choices;
	reference->choice_count = variant->size;
	reference->is_signed = ctf_is_signed(tag);
	return ctf_sort_choices(choices, variant->size, reference->is_signed);
}

static __int128_t value_of(const struct ctf_type *type, uint64_t bits)
{
	return ctf_is_signed(type) ? (__int128_t)(int64_t)bits : bits;
}

/* Adds as much of the range as the type can hold. */
static void add_range(struct arena *arena, struct ranges *ranges, const struct ctf_type *type,
		      const char *label, __int128_t low, __int128_t high)
{
	__int128_t highest = ctf_mask(ctf_number_size(type)) >> ctf_is_signed(type);
	__int128_t lowest = ctf_is_signed(type) ? -highest - 1 : 0;

	low = low > lowest ? low : lowest;
	high = high < highest ? high : highest;
	if (low > high)
		return;
	ranges->items = arena_extend(arena, ranges->items, ranges->count, sizeof(*ranges->items));
	ranges->items[ranges->count++] = (struct ctf_mapping){ label, low, high };
}

static void add_mappings(struct arena *arena, struct ranges *ranges, const struct ctf_type *type,
			 const struct ctf_mapping *mappings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		add_range(arena, ranges, type, mappings[i].label, value_of(type, mappings[i].low),
			  value_of(type, mappings[i].high));
}

static void set_mappings(struct arena *arena, struct ctf_type *type, struct ranges ranges)
{
	const struct ctf_type *container = arena_copy(arena, ctf_integer_of(type), sizeof(*type));

	*type = *container;
	if (!ranges.count)
		return;
	type->kind = CTF_ENUM;
	type->enumeration.container = container;
	type->enumeration.mappings = ranges.items;
	type->enumeration.count = ranges.count;
}

static struct ranges mappings_of(struct arena *arena, const struct ctf_type *type)
{
	struct ranges ranges = { 0 };

	if (type->kind == CTF_ENUM)
		add_mappings(arena, &ranges, type, type->enumeration.mappings,
			     type->enumeration.count);
	return ranges;
}

void tags_fit_mappings(struct arena *arena, struct ctf_type *enumeration)
{
	set_mappings(arena, enumeration, mappings_of(arena, enumeration));
}

/* The second option of an optional field is for all values that the first lacks. */
static struct ranges ranges_of(struct arena *arena, const struct ctf_type *tag,
			       const struct ctf_step *variant, uint32_t option)
{
	struct ctf_reference sorted;
	struct ranges ranges = { 0 };
	__int128_t next = INT64_MIN;

	if (variant->code != CTF_STEP_OPTIONAL || option == 0) {
		for (size_t i = 0; i < variant->size; i++)
			add_mappings(arena, &ranges, tag, &variant->choices[i].values,
				     variant->choices[i].option == option);
		return ranges;
	}
	tags_set_choices(arena, &sorted, tag, variant);
	for (size_t i = 0; i < sorted.choice_count; i++) {
		const struct ctf_mapping *range = &sorted.choices[i].values;

		add_range(arena, &ranges, tag, NULL, next, value_of(tag, range->low) - 1);
		if (next <= value_of(tag, range->high))
			next = value_of(tag, range->high) + 1;
	}
	add_range(arena, &ranges, tag, NULL, next, UINT64_MAX);
	return ranges;
}

static bool has_range(struct ranges ranges, const struct ctf_mapping *range)
{
	for (size_t i = 0; i < ranges.count; i++) {
		if (ranges.items[i].low == range->low && ranges.items[i].high == range->high)
			return true;
	}
	return false;
}

/* The mappings that would choose the option. */
static struct ranges labelled_for(struct arena *arena, const struct ctf_type *tag,
				  struct ranges mappings, const struct ctf_field *option)
{
	struct ranges found = { 0 };

	for (size_t i = 0; i < mappings.count; i++)
		add_mappings(arena, &found, tag, &mappings.items[i],
			     strcmp(mappings.items[i].label, option->name) == 0 ||
				     strcmp(mappings.items[i].label, option->spelling) == 0);
	return found;
}

static bool is_within(struct ranges some, struct ranges all)
{
	for (size_t i = 0; i < some.count; i++) {
		if (!has_range(all, &some.items[i]))
			return false;
	}
	return true;
}

void tags_add_labels(struct field_names *names, struct ctf_type *tag,
		     const struct ctf_step *variant, struct ctf_field *options)
{
	struct arena *arena = names->arena;
	struct ranges mappings = mappings_of(arena, tag);

	for (size_t i = 0; i < variant->type->compound.count; i++) {
		struct ranges wanted = ranges_of(arena, tag, variant, i);
		struct ctf_field *option = &options[i];
		const char *name = option->name;
		struct ranges found;

		while (!is_within(found = labelled_for(arena, tag, mappings, option), wanted)) {
			option->name = field_names_add(names, name, "");
			option->spelling = field_name_spelling(arena, option->name);
		}
		for (size_t j = 0; j < wanted.count; j++) {
			wanted.items[j].label = option->spelling;
			add_mappings(arena, &mappings, tag, &wanted.items[j],
				     !has_range(found, &wanted.items[j]));
		}
	}
	set_mappings(arena, tag, mappings);
}
