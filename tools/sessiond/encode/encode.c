#include "tools/sessiond/encode/encode.h"

#include "tools/ctf/write/packet.h"
#include "tools/sessiond/encode/encode-fields.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* We are little-endian, so storing a whole slot and advancing by the field's size narrows it. */
static inline char *put_numbers(char *out, const struct event_kind *kind, const uint64_t *slots)
{
	for (size_t i = 0, count = kind->field_count; i < count; i++) {
		size_t bytes = kind->field_bytes[i];

		memcpy(out, &slots[i], sizeof(*slots));
		out += bytes;
	}
	return out;
}

/* It is the event's context, which precedes the fields. */
static inline char *put_span_id(char *out, const struct event_kind *kind, const uint64_t *slots)
{
	return kind->span_id_slot < 0 ? out :
					mempcpy(out, &slots[kind->span_id_slot], sizeof(*slots));
}

static char *put_any_event(struct encoder *encoder, char *out, struct event_kind *kind,
			   const struct lttctf_event_record *record, uint64_t time,
			   uint64_t elapsed)
{
	bool fits;

	if (record->head.size < kind->record_size)
		return NULL;
	fits = bit_fields_fit(kind->layout, record);
	out = ctf_put_type1_header(out,
				   fits ? kind->ctf_id : event_kinds_whole_id(encoder->kinds, kind),
				   time, elapsed);
	out = put_span_id(out, kind, record->slots);
	return encode_fields(out, kind->layout, record, fits ? BIT_FIELDS_PACKED : BIT_FIELDS_WHOLE,
			     &encoder->spare_bits);
}

const char *encode_events(struct encoder *encoder, const char *at, const char *end)
{
	/* These are local copies, so that stores through `out` cannot alias them. */
	const uint64_t latest = encoder->latest_plausible_time;
	uint64_t last_time = encoder->last_time;
	uint64_t count = encoder->count;
	char *out = encoder->out;

	while ((size_t)(end - at) >= sizeof(struct lttctf_event_record)) {
		const struct lttctf_event_record *record = (const void *)at;
		struct lttctf_record_head head = record->head;
		struct event_kind *kind = event_kinds_find(encoder->kinds, head.id);
		uint64_t time = record->time > last_time ? record->time : last_time;
		uint64_t elapsed = count ? time - last_time : 0;
		char *next = NULL;

		if (unlikely(!kind) && head.id >= LTTCTF_FIRST_EVENT_ID)
			kind = event_kinds_load(encoder->kinds, encoder->file, head.id);
		if (unlikely(!kind || head.size > (size_t)(end - at) || record->time > latest))
			break;
		if (unlikely(kind->uses_until_hot) && --kind->uses_until_hot == 0)
			event_kinds_promote(encoder->kinds, kind);

		if (unlikely(!kind->is_plain_numbers)) {
			next = put_any_event(encoder, out, kind, record, time, elapsed);
		} else if (head.size == kind->record_size) {
			next = ctf_put_type1_header(out, kind->ctf_id, time, elapsed);
			next = put_numbers(put_span_id(next, kind, record->slots), kind,
					   record->slots);
			encoder->spare_bits = 0;
		}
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
