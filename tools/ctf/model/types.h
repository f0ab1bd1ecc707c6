/*
 * The type model of CTF 1.8 (section 4) with what CTF 2 adds, and the classes that metadata
 * declares with it. A section's number is that of CTF 1.8, except in tools/ctf/ctf2/.
 */
#ifndef LTTCTF_CTF_MODEL_TYPES_H
#define LTTCTF_CTF_MODEL_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CTF_UUID_SIZE 16
#define CTF_MAGIC 0xc1fc1fc1
#define CTF_NO_LOG_LEVEL (-1)
#define CTF_NS_PER_SECOND 1000000000

enum ctf_kind { CTF_INTEGER, CTF_FLOAT, CTF_STRING, CTF_ENUM, CTF_STRUCT, CTF_VARIANT, CTF_ARRAY };

/* In parsed types, CTF_NATIVE has been replaced by the trace block's byte order. */
enum ctf_byte_order { CTF_NATIVE, CTF_LITTLE_ENDIAN, CTF_BIG_ENDIAN };

/* In the order of decoding (section 6). */
enum ctf_scope {
	CTF_PACKET_HEADER,
	CTF_PACKET_CONTEXT,
	CTF_EVENT_HEADER,
	CTF_STREAM_CONTEXT,
	CTF_EVENT_CONTEXT,
	CTF_EVENT_FIELDS,
	CTF_SCOPE_COUNT,
	CTF_ENV_SCOPE,
	CTF_NO_SCOPE,
};

/* What a field means to a reader. CTF 2 declares this, and in CTF 1.8 it follows from the name. */
enum ctf_role {
	CTF_ROLE_REGISTER = 1 << 0, /* only in a plan: it is a length or a tag */
	CTF_ROLE_EVENT_ID = 1 << 1,
	CTF_ROLE_TIME = 1 << 2,
	CTF_ROLE_END_TIME = 1 << 3,
	CTF_ROLE_CONTENT_SIZE = 1 << 4,
	CTF_ROLE_PACKET_SIZE = 1 << 5,
	CTF_ROLE_SEQUENCE_NUMBER = 1 << 6,
	CTF_ROLE_DISCARDED = 1 << 7,
	CTF_ROLE_MAGIC = 1 << 8,
	CTF_ROLE_UUID = 1 << 9,
	CTF_ROLE_STREAM_ID = 1 << 10,
	CTF_ROLE_INSTANCE_ID = 1 << 11,
};

struct ctf_type;

struct ctf_field {
	const char *name; /* as readers show it; in CTF 2 it may be any text */
	const struct ctf_type *type;
	const char *spelling; /* as parsed TSDL had it, with any escaping underscore */
};

/* With a signed container, the bounds are in two's complement. */
struct ctf_mapping {
	const char *label;
	uint64_t low;
	uint64_t high;
};

struct ctf_choice {
	struct ctf_mapping values;
	uint32_t option;
	uint32_t step; /* only in a plan */
};

/* What the parser knows of the path to a variant's tag or a sequence's length (section 7.3.2). */
struct ctf_reference {
	const struct ctf_type *owner; /* the structure where it starts, if in the static scope */
	unsigned int line;
	bool is_resolved;

	/* The rest is CTF 2's. In a field location, a NULL name stands for the outer structure. */
	const char *const *names;
	size_t name_count;
	enum ctf_scope origin; /* or CTF_NO_SCOPE */
	/* An optional field that has none is chosen by a boolean. */
	const struct ctf_choice *choices;
	size_t choice_count;
	bool is_signed; /* their bounds are in two's complement */
};

enum ctf_storage_form {
	CTF_STORED_PLAIN,
	CTF_STORED_BOOLEAN, /* any bits, which are decoded as 0 or 1 */
	CTF_STORED_REVERSED, /* with the other order of bits */
	CTF_STORED_LEB128, /* decoded as 64 bits */
	CTF_STORED_WIDE_TEXT, /* UTF-16 or UTF-32, which is decoded as a string of UTF-8 */
};

/*
 * How CTF 2 stores a value, where that differs from what the rest of its type says. Only the
 * decoder follows this, so all else sees plain values, and a copy of the trace is plain too.
 */
struct ctf_storage {
	enum ctf_storage_form form;
	unsigned int size; /* of a boolean, or of a unit of wide text */
	unsigned int align; /* of an array, if that is more than its element's */
	const struct ctf_type *bytes; /* the array that holds wide text, if it has a length */
};

/* Sizes and alignments are in bits. */
struct ctf_type {
	enum ctf_kind kind;
	unsigned int align;
	union {
		struct {
			unsigned int size;
			unsigned int base; /* 0 is decimal */
			bool is_signed;
			bool is_text;
			const char *clock; /* the clock whose value it holds, if any */
			/* Of a GNU C bit-field, which never straddles two such units. */
			const struct ctf_type *unit;
			bool is_boolean;
			bool is_bit_array;
			/* These make a bit array a bit map. Their ranges are of bits. */
			const struct ctf_mapping *flags;
			size_t flag_count;
		} integer;
		struct {
			unsigned int exponent_bits;
			unsigned int mantissa_bits;
		} floating;
		struct {
			const struct ctf_type *container;
			const struct ctf_mapping *mappings;
			size_t count;
		} enumeration;
		struct {
			const struct ctf_field *fields;
			size_t count;
			const char *tag; /* of a variant */
		} compound;
		struct {
			const struct ctf_type *element;
			uint64_t length;
			const char *length_field; /* makes it a sequence */
		} array;
	};
	enum ctf_byte_order byte_order; /* of an integer or a floating point number */
	unsigned int roles; /* never set in parsed TSDL */
	const char *media_type; /* makes an array of bytes a BLOB */
	/*
	 * An optional field is a variant of its value and an empty structure, which has this flag
	 * too. The decoder gives one of those two in place of the variant.
	 */
	bool is_optional;
	/* The rest is set in parsed types only. */
	struct ctf_storage stored;
	unsigned int depth;
	struct ctf_reference *reference;
};

struct ctf_clock {
	const char *name;
	const char *description;
	uint8_t uuid[CTF_UUID_SIZE];
	uint64_t frequency;
	/* The clock's zero, after the epoch. */
	int64_t offset_seconds;
	uint64_t offset_cycles;
	uint64_t precision;
	bool is_relative; /* comparable only with clocks of the same UUID */
	/* CTF 2 may name the origin of a relative clock. Then the last two are set. */
	const char *origin_namespace;
	const char *origin_name;
	const char *origin_uid;
};

struct ctf_env_entry {
	const char *name;
	const char *text; /* NULL for a number */
	int64_t number;
};

struct ctf_stream_class {
	uint64_t id;
	const struct ctf_type *packet_context;
	const struct ctf_type *event_header;
	const struct ctf_type *event_context;
	const struct ctf_clock *clock; /* if set, the one that its timestamps count */
};

struct ctf_event_class {
	const char *name;
	uint64_t id;
	uint64_t stream_id;
	int log_level; /* or CTF_NO_LOG_LEVEL */
	const struct ctf_type *fields;
	const struct ctf_type *context;
	const char *uri; /* model.emf.uri, the only free-form attribute that no reader warns of */
};

/* The integer type of an integer or an enumeration, and NULL for any other type. */
static inline const struct ctf_type *ctf_integer_of(const struct ctf_type *type)
{
	if (type->kind == CTF_ENUM)
		return type->enumeration.container;
	return type->kind == CTF_INTEGER ? type : NULL;
}

/* The size of an integer, enumeration or floating point number, and 0 for any other type. */
static inline unsigned int ctf_number_size(const struct ctf_type *type)
{
	if (type->kind == CTF_FLOAT)
		return type->floating.exponent_bits + type->floating.mantissa_bits;
	return ctf_integer_of(type) ? ctf_integer_of(type)->integer.size : 0;
}

static inline bool ctf_is_signed(const struct ctf_type *type)
{
	return ctf_integer_of(type) && ctf_integer_of(type)->integer.is_signed;
}

static inline bool ctf_is_big_endian(const struct ctf_type *type)
{
	return (type->kind == CTF_ENUM ? type->enumeration.container : type)->byte_order ==
	       CTF_BIG_ENDIAN;
}

static inline bool ctf_mapping_holds(const struct ctf_mapping *mapping, uint64_t value)
{
	/* Wrapping makes this right for signed bounds too. */
	return value - mapping->low <= mapping->high - mapping->low;
}

static inline unsigned int ctf_stored_alignment(const struct ctf_type *type)
{
	return type->stored.align > type->align ? type->stored.align : type->align;
}

struct arena;

/* Raises a structure's alignment to the field's. All earlier fields must have been added so. */
void ctf_add_field(struct arena *arena, struct ctf_type *compound, const struct ctf_field *field);

static inline void ctf_raise_alignment(struct ctf_type *type, unsigned int align)
{
	if (align > type->align)
		type->align = align;
}

/* The index of the field that readers show by this name, or -1. `compound` may be NULL. */
int ctf_field_index(const struct ctf_type *compound, const char *name);

/* The same, but -1 unless the field is an integer of up to 64 bits. */
static inline int ctf_integer_field_index(const struct ctf_type *compound, const char *name)
{
	int index = ctf_field_index(compound, name);
	const struct ctf_type *type = index < 0 ? NULL : compound->compound.fields[index].type;

	return type && type->kind == CTF_INTEGER && type->integer.size <= 64 ? index : -1;
}

/* Likewise for a name in metadata, which may have or lack the field's escaping underscore. */
int ctf_field_index_as_spelled(const struct ctf_type *compound, const char *name, size_t length);

/* Says why `target` cannot be the tag or length of `referrer`, or returns NULL if it can. */
const char *ctf_reference_problem(const struct ctf_type *referrer, const struct ctf_type *target);

/* What a label of its tag chooses in CTF 1.8. The option is UINT32_MAX if there is none. */
struct ctf_choice ctf_choice_by_label(const struct ctf_type *variant,
				      const struct ctf_mapping *mapping);

/* Sorts them by their ranges. Returns false if two of different options overlap. */
bool ctf_sort_choices(struct ctf_choice *choices, size_t count, bool is_signed);

/* Nanoseconds since the epoch, clamped to 64 bits. With no clock, cycles are nanoseconds. */
int64_t ctf_clock_to_ns(const struct ctf_clock *clock, uint64_t cycles);

#endif
