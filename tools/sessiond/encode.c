#include "tools/sessiond/encode.h"

#include "liblttctf/sys.h"
#include "tools/ctf/packet.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* Little-endian, so storing a whole slot and moving on by the field's size narrows it. */
static inline char *put_numbers(char *out, const struct event_kind *kind, const uint64_t *slots)
{
	for (size_t i = 0, count = kind->field_count; i < count; i++) {
		size_t bytes = kind->field_bytes[i];

		memcpy(out, &slots[i], sizeof(*slots));
		out += bytes;
	}
	return out;
}

static char *put_list(char *out, uint32_t count, const char *items, size_t size)
{
	return mempcpy(mempcpy(out, &count, sizeof(count)), items, size);
}

static char *put_string_list(char *out, const char *text, size_t size)
{
	uint32_t count = 0;
	size_t terminated = 0;

	for (size_t i = 0; i < size; i++) {
		if (text[i] == '\0') {
			count++;
			terminated = i + 1;
		}
	}
	return put_list(out, count, text, terminated);
}

static char *put_bytes(char *out, uint8_t type, const char *bytes, size_t size)
{
	size_t pointers = size / sizeof(void *);

	if (type == LTTCTF_TYPE_POINTER_LIST)
		return put_list(out, pointers, bytes, pointers * sizeof(void *));
	if (type == LTTCTF_TYPE_STRING_LIST)
		return put_string_list(out, bytes, size);
	/* A string that was shortened while it was copied ends at its new terminator. */
	out = mempcpy(out, bytes, strnlen(bytes, size));
	*out++ = '\0';
	return out;
}

/* Returns NULL unless the strings and lists fill the record exactly. */
static char *put_mixed_fields(char *out, const struct event_kind *kind,
			      const struct lttctf_event_record *record)
{
	const uint64_t *slot = record->slots;
	size_t used = kind->record_size;

	if (used > record->head.size)
		return NULL;
	for (size_t i = 0; i < kind->field_count; i++, slot++) {
		const char *text = (const char *)record + used;

		if (kind->field_bytes[i]) {
			memcpy(out, slot, sizeof(*slot));
			out += kind->field_bytes[i];
			continue;
		}
		if (*slot > record->head.size - used)
			return NULL;
		out = put_bytes(out, kind->field_types[i], text, *slot);
		used += *slot++;
	}
	return lttctf_round_up(used, sizeof(*slot)) == record->head.size ? out : NULL;
}

const char *encode_events(struct encoder *encoder, const char *at, const char *end)
{
	/* Local copies, which stores through `out` cannot alias. */
	const uint64_t latest = encoder->latest_plausible_time;
	uint64_t last_time = encoder->last_time;
	uint64_t count = encoder->count;
	char *out = encoder->out;

	while ((size_t)(end - at) >= sizeof(struct lttctf_event_record)) {
		const struct lttctf_event_record *record = (const void *)at;
		struct lttctf_record_head head = record->head;
		struct event_kind *kind = event_kinds_find(encoder->kinds, head.id);
		uint64_t time = record->time > last_time ? record->time : last_time;
		char *next;

		if (unlikely(!kind) && head.id >= LTTCTF_FIRST_EVENT_ID)
			kind = event_kinds_load(encoder->kinds, encoder->file, head.id);
		if (unlikely(!kind || head.size > (size_t)(end - at) || record->time > latest))
			break;
		if (unlikely(kind->uses_until_hot) && --kind->uses_until_hot == 0)
			event_kinds_promote(encoder->kinds, kind);

		next = ctf_put_event_header(out, kind->ctf_id, time, count ? time - last_time : 0);
		if (unlikely(kind->varies_in_size))
			next = put_mixed_fields(next, kind, record);
		else
			next = head.size == kind->record_size ?
				       put_numbers(next, kind, record->slots) :
				       NULL;
		if (unlikely(!next))
			break;
		if (unlikely(count++ == 0))
			encoder->first_time = time;
		out = next;
		last_time = time;
		at += head.size;
	}
	encoder->out = out;
	encoder->count = count;
	encoder->last_time = last_time;
	return at;
}
