#include "tools/sessiond/encode/event-kinds.h"

#include "tools/common/alloc.h"
#include "tools/ctf/write/packet.h"
#include "tools/sessiond/encode/event-class.h"

/* The first kinds get compact ids at once. The other ids are kept for frequent kinds. */
#define IDS_FOR_FIRST_KINDS 12
#define USES_TO_BE_HOT 500

static void declare(struct event_kinds *kinds, struct event_kind *kind, bool compact)
{
	kind->ctf_id =
		compact ? kinds->compact_ids_used++ : CTF_COMPACT_IDS + kinds->extended_ids_used++;
	kind->uses_until_hot = compact ? 0 : USES_TO_BE_HOT;
	event_class_print(kinds->printer, kinds->metadata, kind->descriptor, kind->ctf_id,
			  BIT_FIELDS_PACKED);
}

static struct lttctf_descriptor *add_stack_field(struct lttctf_descriptor *descriptor)
{
	static const struct {
		uint8_t type;
		char name[sizeof("stack")];
	} field = { LTTCTF_INTEGER_TYPE_(sizeof(uint32_t), false), "stack" };

	descriptor = must_have(realloc(descriptor, descriptor->size + sizeof(field)));
	memcpy((char *)descriptor + descriptor->size, &field, sizeof(field));
	descriptor->size += sizeof(field);
	descriptor->field_count++;
	return descriptor;
}

/* Plain numbers are copied slot by slot, so the id's slot becomes a field of no bytes. */
static void skip_span_id(struct event_kind *kind)
{
	uint8_t *at = &kind->field_bytes[kind->span_id_slot];

	memmove(at + 1, at, kind->field_count++ - kind->span_id_slot);
	*at = 0;
}

struct event_kind *event_kinds_load(struct event_kinds *kinds, const struct buffer_file *file,
				    uint32_t id)
{
	struct lttctf_descriptor *descriptor = buffer_file_read_descriptor(file, id);
	struct lttctf_event_layout layout;
	struct event_kind *kind;

	if (descriptor && (id & LTTCTF_ID_WITH_STACK))
		descriptor = add_stack_field(descriptor);
	if (!descriptor || !lttctf_descriptor_parse(descriptor, descriptor->size, &layout)) {
		free(descriptor);
		return NULL;
	}
	kind = arena_alloc(&kinds->arena, sizeof(*kind));
	kind->descriptor = descriptor;
	kind->record_size =
		sizeof(struct lttctf_event_record) + layout.slot_count * sizeof(uint64_t);
	kind->field_count = layout.field_count;
	kind->layout = memcpy(xcalloc(1, sizeof(layout)), &layout, sizeof(layout));
	for (unsigned int i = 0; i < layout.field_count; i++)
		kind->field_bytes[i] = event_field_bytes(layout.fields[i].type);
	kind->is_plain_numbers = !memchr(kind->field_bytes, 0, kind->field_count);
	kind->span_id_slot = (int8_t)layout.span_id_slot;
	if (kind->is_plain_numbers && layout.span_id_slot >= 0)
		skip_span_id(kind);
	declare(kinds, kind,
		kinds->compact_ids_used < IDS_FOR_FIRST_KINDS &&
			descriptor->group != LTTCTF_GROUP_JOURNAL);

	kinds->by_id = xgrow(kinds->by_id, &kinds->capacity, (size_t)id + 1, sizeof(void *));
	kinds->by_id[id] = kind;
	kinds->has_stacks |= id & LTTCTF_ID_WITH_STACK;
	return kind;
}

void event_kinds_promote(struct event_kinds *kinds, struct event_kind *kind)
{
	if (kinds->compact_ids_used < CTF_COMPACT_IDS)
		declare(kinds, kind, true);
}

uint32_t event_kinds_whole_id(struct event_kinds *kinds, struct event_kind *kind)
{
	if (!kind->whole_id) {
		kind->whole_id = CTF_COMPACT_IDS + kinds->extended_ids_used++;
		event_class_print(kinds->printer, kinds->metadata, kind->descriptor, kind->whole_id,
				  BIT_FIELDS_WHOLE);
	}
	return kind->whole_id;
}

void event_kinds_free(struct event_kinds *kinds)
{
	for (size_t id = 0; id < kinds->capacity; id++) {
		if (kinds->by_id[id]) {
			free(kinds->by_id[id]->descriptor);
			free(kinds->by_id[id]->layout);
		}
	}
	arena_free(&kinds->arena);
	free(kinds->by_id);
}
