/* Reads event descriptors, for the runtime and the daemon alike. */
#ifndef LTTCTF_DESCRIPTOR_H
#define LTTCTF_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>

#include <lttctf/abi.h>

/* The daemon describes an event that has a stack by adding a field. */
#define LTTCTF_MAX_RECORDED_FIELDS (LTTCTF_MAX_FIELDS + 1)

struct lttctf_field {
	uint8_t type;
	const char *name;
};

/* Its names point into the descriptor. */
struct lttctf_event_layout {
	const char *name;
	struct lttctf_field fields[LTTCTF_MAX_RECORDED_FIELDS];
	unsigned int field_count;
	unsigned int slot_count;
	uint64_t string_slots; /* a bit for the first slot of each string */
	uint64_t list_slots;
};

/* Fails on an unknown version or type, and on anything malformed in the bytes available. */
bool lttctf_descriptor_parse(const struct lttctf_descriptor *descriptor, size_t available,
			     struct lttctf_event_layout *layout);

static inline const char *lttctf_descriptor_name(const struct lttctf_descriptor *descriptor)
{
	return (const char *)(descriptor + 1);
}

static inline bool lttctf_type_is_list(uint8_t type)
{
	return type == LTTCTF_TYPE_POINTER_LIST || type == LTTCTF_TYPE_STRING_LIST;
}

static inline bool lttctf_type_is_integer(uint8_t type)
{
	return type >= LTTCTF_TYPE_INTEGER &&
	       type < LTTCTF_TYPE_INTEGER + LTTCTF_INTEGER_HEX + LTTCTF_INTEGER_OCTAL;
}

static inline unsigned int lttctf_integer_bytes(uint8_t type)
{
	return 1U << (type & 3);
}

#endif
