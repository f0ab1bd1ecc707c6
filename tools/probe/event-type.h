/* The kinds of event that the probe writes. Each has the same id in all of its buffer files. */
#ifndef LTTCTF_PROBE_EVENT_TYPE_H
#define LTTCTF_PROBE_EVENT_TYPE_H

#include "liblttctf/shared/site-state.h"
#include "tools/common/buffer.h"

#define FIELD_I32 LTTCTF_INTEGER_TYPE_(4, true)
#define FIELD_U8 LTTCTF_INTEGER_TYPE_(1, false)
#define FIELD_U32 LTTCTF_INTEGER_TYPE_(4, false)
#define FIELD_I64 LTTCTF_INTEGER_TYPE_(8, true)
#define FIELD_U64 LTTCTF_INTEGER_TYPE_(8, false)

/* A number takes one slot. A string takes these two, and a list its address and size. */
#define STRING_SLOTS(text) (uintptr_t)(text), UINT64_MAX

struct event_field {
	const char *name;
	uint8_t type;
	const char *const
		*labels; /* if given, these name an integer's values from 0 up to a NULL */
};

#define FIELDS(...) ((const struct event_field[]){ __VA_ARGS__, { 0 } })

struct event_type {
	const char *name;
	uint8_t group;
	uint8_t role;
	const struct event_field *fields; /* up to one without a name; may be NULL */

	const struct lttctf_descriptor *descriptor; /* if given, only `group` must be too */

	/* event_type_add() sets the rest. */
	size_t index;
	uint32_t id;
	size_t slot_count;
	struct lttctf_site site; /* has what record.h needs */
};

struct event_types {
	struct event_type **items;
	size_t count;
	size_t capacity;
	struct buffer descriptors; /* as a buffer file holds them */
};

extern struct event_types event_types;

/* Once there are processes, rules_choose() must follow for each before it has another event. */
void event_type_add(struct event_type *type);

#endif
