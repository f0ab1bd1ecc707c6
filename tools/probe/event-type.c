#include "tools/probe/event-type.h"

#include "liblttctf/shared/descriptor.h"

struct event_types event_types;

static void add_name(struct buffer *out, const char *name)
{
	buffer_add(out, name, strlen(name) + 1);
}

static void add_row(struct buffer *out, uint64_t low, uint64_t high, const char *text)
{
	buffer_add(out, (uint64_t[]){ low, high }, 2 * sizeof(uint64_t));
	add_name(out, text);
}

static void add_field(struct buffer *out, const struct event_field *field)
{
	size_t count = 0;

	buffer_add_byte(out, (char)(field->labels ? LTTCTF_TYPE_ENUM : field->type));
	add_name(out, field->name);
	if (field->type == LTTCTF_TYPE_TEXT)
		add_row(out, LTTCTF_RAW_BYTE, 0, "");
	if (!field->labels)
		return;
	while (field->labels[count])
		count++;
	add_row(out, field->type, count, "");
	for (size_t i = 0; i < count; i++)
		add_row(out, i, i, field->labels[i]);
}

static struct lttctf_descriptor *make_descriptor(const struct event_type *type)
{
	struct lttctf_descriptor head = { .version = LTTCTF_DESCRIPTOR_VERSION,
					  .level = LTTCTF_LEVEL_DEBUG,
					  .group = type->group,
					  .role = type->role };
	struct buffer out = { 0 };

	buffer_add(&out, &head, sizeof(head));
	add_name(&out, type->name);
	for (; type->fields && type->fields[head.field_count].name; head.field_count++)
		add_field(&out, &type->fields[head.field_count]);
	head.size = out.size;
	return memcpy(out.data, &head, sizeof(head));
}

void event_type_add(struct event_type *type)
{
	const struct lttctf_descriptor *descriptor = type->descriptor ?: make_descriptor(type);
	struct buffer *descriptors = &event_types.descriptors;
	uint64_t *data = type->site.runtime_data;
	struct lttctf_event_layout layout;

	if (!lttctf_descriptor_parse(descriptor, descriptor->size, &layout))
		abort();
	type->index = event_types.count++;
	type->id = lttctf_id_of_offset(descriptors->size);
	type->descriptor = descriptor;
	type->slot_count = layout.slot_count;
	data[LTTCTF_SITE_STRING_SLOTS] = layout.string_slots;
	data[LTTCTF_SITE_LIST_SLOTS] = layout.list_slots;
	data[LTTCTF_SITE_HEAD] = (uint64_t)type->id << 32 | (sizeof(struct lttctf_event_record) +
							     layout.slot_count * sizeof(uint64_t));

	buffer_add(descriptors, descriptor, descriptor->size);
	while (descriptors->size % LTTCTF_DESCRIPTOR_ALIGNMENT)
		buffer_add_byte(descriptors, 0);
	event_types.items =
		xgrow(event_types.items, &event_types.capacity, event_types.count, sizeof(void *));
	event_types.items[type->index] = type;
}
