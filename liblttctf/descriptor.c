#include "liblttctf/descriptor.h"

#include <string.h>

/* Returns what follows a name that is terminated and not empty. */
static const char *skip_name(const char *name, const char *end)
{
	const char *terminator = memchr(name, '\0', (size_t)(end - name));

	return terminator && terminator > name ? terminator + 1 : NULL;
}

static bool is_known_type(uint8_t type)
{
	return (type >= LTTCTF_TYPE_BOOL && type <= LTTCTF_TYPE_STRING_LIST) ||
	       lttctf_type_is_integer(type);
}

bool lttctf_descriptor_parse(const struct lttctf_descriptor *descriptor, size_t available,
			     struct lttctf_event_layout *layout)
{
	const char *next;
	const char *end;

	if (available < sizeof(*descriptor) || descriptor->size < sizeof(*descriptor) ||
	    descriptor->size > available || descriptor->version != LTTCTF_DESCRIPTOR_VERSION ||
	    descriptor->field_count > LTTCTF_MAX_RECORDED_FIELDS)
		return false;

	end = (const char *)descriptor + descriptor->size;
	layout->name = lttctf_descriptor_name(descriptor);
	layout->field_count = descriptor->field_count;
	layout->slot_count = 0;
	layout->string_slots = 0;
	layout->list_slots = 0;
	next = skip_name(layout->name, end);
	for (unsigned int i = 0; i < layout->field_count; i++) {
		struct lttctf_field *field = &layout->fields[i];

		if (!next || next == end || !is_known_type(*next) ||
		    (i == LTTCTF_MAX_FIELDS && !lttctf_type_is_integer(*next)))
			return false;
		field->type = *next;
		field->name = next + 1;
		next = skip_name(field->name, end);
		if (field->type == LTTCTF_TYPE_STRING)
			layout->string_slots |= UINT64_C(1) << layout->slot_count++;
		else if (lttctf_type_is_list(field->type))
			layout->list_slots |= UINT64_C(1) << layout->slot_count++;
		layout->slot_count++;
	}
	return next == end;
}
