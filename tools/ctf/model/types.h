/* The type model of CTF 1.8 (section 4), and the classes that metadata declares with it. */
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

struct ctf_type;

struct ctf_field {
	const char *name; /* an identifier, as readers show it */
	const struct ctf_type *type;
	const char *spelling; /* as parsed metadata had it, with any escaping underscore */
};

/* What the parser knows of the path to a variant's tag or a sequence's length (section 7.3.2). */
struct ctf_reference {
	const struct ctf_type *owner; /* the structure where it starts, if in the static scope */
	unsigned int line;
	bool is_resolved;
};

/* With a signed container, the bounds are in two's complement. */
struct ctf_mapping {
	const char *label;
	uint64_t low;
	uint64_t high;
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
	/* The rest is set in parsed types only. */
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

/* Nanoseconds since the epoch, clamped to 64 bits. With no clock, cycles are nanoseconds. */
int64_t ctf_clock_to_ns(const struct ctf_clock *clock, uint64_t cycles);

#endif
