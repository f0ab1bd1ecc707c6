#include "tools/repair/edits.h"

static void set_field(struct buffer *head, const struct ctf_packet_reader *packet,
		      enum ctf_packet_field field, uint64_t number)
{
	const struct ctf_value *value = ctf_packet_field(packet, field);

	if (value)
		ctf_put_bits(head->data, value->count, ctf_number_size(value->type),
			     ctf_is_big_endian(value->type), number);
}

/* CTF 2 can store a number in ways that set_field() does not know. */
static bool can_set_fields(const struct ctf_packet_reader *packet)
{
	for (int i = CTF_TIME_END; i <= CTF_PACKET_SIZE; i++) {
		const struct ctf_value *value = ctf_packet_field(packet, i);

		if (value && value->type->stored.form)
			return false;
	}
	return true;
}

/* Whether the packet's context can say that it ends after its intact events. */
static bool can_shorten(const struct ctf_stream *stream)
{
	const struct ctf_packet_reader *packet = &stream->packet;

	return stream->intact_bits > packet->head_bits &&
	       (stream->intact_bits % 8 == 0 || ctf_packet_field(packet, CTF_CONTENT_SIZE));
}

/* A packet's losses are known from its context, even if none of its events is. */
static bool is_worth_keeping_empty(const struct ctf_stream *stream)
{
	const struct ctf_packet_reader *packet = &stream->packet;

	return stream->intact_bits == packet->head_bits &&
	       ctf_packet_field(packet, CTF_CONTENT_SIZE) &&
	       (ctf_packet_number(packet, CTF_DISCARDED) ||
		ctf_packet_number(packet, CTF_OVERWRITTEN));
}

struct edit edit_for_fault(const struct ctf_stream *stream)
{
	const struct ctf_packet_reader *packet = &stream->packet;
	struct edit edit = { .start = stream->intact_bits ? packet->offset :
							    stream->item.fault.offset,
			     .end = stream->next_offset };
	uint64_t last_time = stream->last_event_time;

	if (!stream->intact_bits || !can_set_fields(packet) ||
	    (!can_shorten(stream) && !is_worth_keeping_empty(stream)))
		return edit;
	if (last_time < ctf_packet_number(packet, CTF_TIME_BEGIN))
		last_time = ctf_packet_number(packet, CTF_TIME_BEGIN);
	buffer_add(&edit.head, packet->head.data, (packet->head_bits + 7) / 8);
	edit.kept = (stream->intact_bits + 7) / 8 - edit.head.size;
	set_field(&edit.head, packet, CTF_CONTENT_SIZE, stream->intact_bits);
	set_field(&edit.head, packet, CTF_PACKET_SIZE, (edit.head.size + edit.kept) * 8);
	set_field(&edit.head, packet, CTF_TIME_END, last_time);
	return edit;
}
