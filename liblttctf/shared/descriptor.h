/* Reads event descriptors, for the runtime and the daemon alike. */
#ifndef LTTCTF_SHARED_DESCRIPTOR_H
#define LTTCTF_SHARED_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>

#include <lttctf/abi.h>

/* The daemon describes an event that has a stack by adding a field. */
#define LTTCTF_MAX_RECORDED_FIELDS (LTTCTF_MAX_FIELDS + 1)
#define LTTCTF_MAX_DESCRIPTOR_SIZE (UINT16_MAX - 64)

/*
 * A pointer field of this name holds what ties a span's end to its beginning. It has a slot, but is
 * not among the layout's fields. A daemon that does not know it stores it as any other field.
 */
#define LTTCTF_SPAN_ID_NAME "$span_id"
#define LTTCTF_SPAN_ID_FIELD "\5" LTTCTF_SPAN_ID_NAME
_Static_assert(LTTCTF_TYPE_POINTER == 5, "the field starts with its type");

/* A text of these elements may hold any bytes, and does not end at a null one. */
#define LTTCTF_RAW_BYTE (LTTCTF_TYPE_INTEGER + LTTCTF_INTEGER_HEX)

/* The field that --data adds: its type, its name and its row. The terminator is part of it. */
#define LTTCTF_DATA_FIELD "\024data\0\050\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
_Static_assert(LTTCTF_TYPE_TEXT == 024 && LTTCTF_RAW_BYTE == 050, "the field spells these out");

struct lttctf_field {
	const char *name;
	const char *labels; /* an enumeration's, for lttctf_row_read() */
	uint32_t count;
	uint8_t type;
	uint8_t element;
	uint8_t slot; /* the index of its first slot */
	uint8_t next; /* the index of the next field that is not nested in it */
};

/* A pair of numbers with a text, which for an enumeration is a label with its range. */
struct lttctf_row {
	uint64_t low;
	uint64_t high;
	const char *text;
};

/* Its names point into the descriptor. */
struct lttctf_event_layout {
	const char *name;
	struct lttctf_field fields[LTTCTF_MAX_RECORDED_FIELDS];
	unsigned int field_count;
	unsigned int slot_count;
	int span_id_slot; /* or -1 */
	uint64_t string_slots; /* a bit for the first slot of each string */
	uint64_t list_slots; /* a list of strings' addresses has its bit in both */
};

/* Fails on an unknown version or type, and on anything malformed in the bytes available. */
bool lttctf_descriptor_parse(const struct lttctf_descriptor *descriptor, size_t available,
			     struct lttctf_event_layout *layout);

/* For a descriptor that has parsed. Returns the next row. */
const char *lttctf_row_read(const char *at, struct lttctf_row *row);

static inline const char *lttctf_descriptor_name(const struct lttctf_descriptor *descriptor)
{
	return (const char *)(descriptor + 1);
}

static inline bool lttctf_role_begins(int role)
{
	return role == LTTCTF_ROLE_SPAN_BEGIN || role == LTTCTF_ROLE_REQUEST_BEGIN ||
	       role == LTTCTF_ROLE_STAGE_BEGIN;
}

static inline bool lttctf_role_ends(int role)
{
	return role == LTTCTF_ROLE_SPAN_END || role == LTTCTF_ROLE_REQUEST_END;
}

static inline bool lttctf_role_is_request(int role)
{
	return role == LTTCTF_ROLE_REQUEST_BEGIN || role == LTTCTF_ROLE_REQUEST_END;
}

/* What an event's name has after that of its span. */
static inline const char *lttctf_role_suffix(int role)
{
	return lttctf_role_begins(role) ? "_begin" : lttctf_role_ends(role) ? "_end" : "";
}

/* libc's spans need no id, since they cannot overlap or change threads. A request has its key. */
static inline bool lttctf_descriptor_gets_span_id(const struct lttctf_descriptor *descriptor)
{
	return !descriptor->group && (descriptor->role == LTTCTF_ROLE_SPAN_BEGIN ||
				      descriptor->role == LTTCTF_ROLE_SPAN_END ||
				      descriptor->role == LTTCTF_ROLE_STAGE_BEGIN);
}

static inline bool lttctf_type_is_list(uint8_t type)
{
	return type == LTTCTF_TYPE_POINTER_LIST || type == LTTCTF_TYPE_STRING_LIST ||
	       (type >= LTTCTF_TYPE_ARRAY && type <= LTTCTF_TYPE_TEXT);
}

/* The type of a list's elements, or of the integer that a field is made of; else 0. */
static inline uint8_t lttctf_field_element(const struct lttctf_field *field)
{
	if (field->type == LTTCTF_TYPE_POINTER_LIST)
		return LTTCTF_TYPE_POINTER;
	return field->type == LTTCTF_TYPE_STRING_LIST ? LTTCTF_TYPE_STRING : field->element;
}

/* No layout has this type, since it is parsed as any other sequence. */
static inline bool lttctf_type_is_short_sequence(uint8_t type)
{
	return (type & ~15) == LTTCTF_TYPE_SHORT_SEQUENCE;
}

static inline bool lttctf_type_has_rows(uint8_t type)
{
	return type >= LTTCTF_TYPE_BITS && type <= LTTCTF_TYPE_VARIANT;
}

static inline bool lttctf_type_holds_fields(uint8_t type)
{
	return type == LTTCTF_TYPE_STRUCT || type == LTTCTF_TYPE_VARIANT;
}

static inline bool lttctf_type_is_integer(uint8_t type)
{
	return type <= INT8_MAX && (type & LTTCTF_TYPE_INTEGER);
}

static inline unsigned int lttctf_integer_bytes(uint8_t type)
{
	return 1U << (type & 3);
}

/* Makes a slot of a value whose bits above its type's may be anything. */
static inline uint64_t lttctf_extend(uint64_t value, uint8_t type)
{
	unsigned int unused = 64 - 8 * lttctf_element_bytes(type);

	if (type & LTTCTF_INTEGER_SIGNED)
		return (uint64_t)((int64_t)(value << unused) >> unused);
	return value << unused >> unused;
}

/* Whether a slot's value is within the range of so many bits, signed as the integer type is. */
static inline bool lttctf_integer_fits(uint64_t value, uint8_t type, unsigned int bits)
{
	uint64_t bias = type & LTTCTF_INTEGER_SIGNED ? UINT64_C(1) << (bits - 1) : 0;

	return value + bias <= UINT64_MAX >> (64 - bits);
}

#endif
