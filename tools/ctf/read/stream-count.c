#include "tools/ctf/read/stream-count.h"

/* Returns the end of the event's body, or NULL if that is not within the window. */
static inline const char *skip_body(const struct ctf_skip_step *skip, uint64_t *registers,
				    const char *at, const char *end)
{
	for (; skip->bytes <= end - at; skip++) {
		uint64_t size;

		at += skip->bytes;
		if (skip->kind == CTF_SKIP_END)
			return at;
		if (skip->kind == CTF_SKIP_LENGTH) {
			registers[skip->reg] =
				ctf_load_word(at - skip->size) & ctf_mask(8 * skip->size);
		} else if (skip->kind == CTF_SKIP_STRING) {
			at += ctf_text_length(at, end - at);
			if (at++ == end)
				return NULL;
		} else {
			if (__builtin_mul_overflow(registers[skip->reg], skip->size, &size) ||
			    size > (uint64_t)(end - at))
				return NULL;
			at += size;
		}
	}
	return NULL;
}

void ctf_stream_count(struct ctf_stream *stream, uint64_t *counts)
{
	const struct ctf_stream_plan *plan = stream->packet.plan;
	struct ctf_cursor *cursor = &stream->cursor;
	struct ctf_compact_header form;
	const char *start;
	const char *end;
	const char *at;
	uint64_t clock = cursor->clock;
	uint64_t latest = stream->packet_end_time;
	ptrdiff_t header_size;

	if (cursor->at >= cursor->limit || cursor->at % 8 || !plan->compact.id_count ||
	    clock < stream->last_event_time)
		return;
	form = plan->compact;
	form.id_count = form.id_count < plan->by_id_count ? form.id_count : plan->by_id_count;
	header_size = (form.id_bits + form.time_bits) / 8;
	start = at = ctf_cursor_byte(cursor, cursor->at);
	end = ctf_cursor_byte(cursor, cursor->limit);
	while (end - at >= header_size) {
		uint64_t word = ctf_load_word(at);
		uint64_t id = word & ctf_mask(form.id_bits);
		uint64_t time = ctf_advance_clock(clock, word >> form.id_bits, form.time_bits);
		const struct ctf_event_plan *event = id < form.id_count ? plan->by_id[id] : NULL;
		const char *next;

		if (!(word & ctf_mask(8 * header_size)) || !event || !event->skip_steps ||
		    time > latest || time < clock)
			break;
		next = skip_body(event->skip_steps, cursor->registers, at + header_size, end);
		if (!next)
			break;
		counts[event->index]++;
		clock = time;
		at = next;
	}
	if (at != start)
		stream->last_event_time = cursor->clock = clock;
	cursor->at += (uint64_t)(at - start) * 8;
}
