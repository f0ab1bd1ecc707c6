#include "tools/ctf/read/stream-packets.h"

#include "tools/ctf/codec/codec.h"
#include "tools/ctf/read/packet-search.h"
#include "tools/ctf/read/stream-continuation.h"

/* Real data never gives more values than this, however it nests. Only empty elements can. */
#define VALUES_PER_BIT CTF_MAX_NESTING

void ctf_stream_fail(struct ctf_stream *stream, uint64_t offset, char *message)
{
	free(stream->message);
	stream->message = message;
	stream->item.kind = CTF_ITEM_FAULT;
	stream->item.fault = (struct ctf_fault){ stream->packet.file.path, offset, 0, message,
						 stream->packet.file.error != 0 };
	if (stream->packet.file.error)
		stream->next_offset = stream->packet.file.size;
	stream->cursor.at = stream->cursor.limit = stream->content_end = 0;
	stream->must_report_truncation = false;
	/* The damage may be in the times that were last read. */
	if (stream->earliest_packet_time > stream->last_event_time)
		stream->earliest_packet_time = stream->last_event_time;
	stream->cursor.clock = stream->last_event_time;
}

static void set_id(int64_t *id, struct ctf_location place, enum ctf_scope scope,
		   const struct ctf_value *context)
{
	if (place.scope == scope)
		*id = (int64_t)context->items[place.index].bits;
}

static void set_text(struct ctf_text *text, struct ctf_location place, enum ctf_scope scope,
		     const struct ctf_value *context)
{
	if (place.scope == scope)
		*text = (struct ctf_text){ context->items[place.index].bytes,
					   ctf_value_text_length(&context->items[place.index]) };
}

void ctf_stream_find_origin(struct ctf_stream *stream, enum ctf_scope scope,
			    const struct ctf_value *context)
{
	const struct ctf_stream_plan *plan = stream->packet.plan;

	set_id(&stream->item.pid, plan->pid, scope, context);
	set_id(&stream->item.tid, plan->tid, scope, context);
	set_text(&stream->item.procname, plan->procname, scope, context);
	set_text(&stream->item.hostname, plan->hostname, scope, context);
}

static void reset_origin(struct ctf_stream *stream)
{
	struct ctf_item *item = &stream->item;
	const struct ctf_trace *trace = item->trace;

	item->pid = trace->pid;
	item->tid = -1;
	item->procname =
		(struct ctf_text){ trace->procname, trace->procname ? strlen(trace->procname) : 0 };
	item->hostname =
		(struct ctf_text){ trace->hostname, trace->hostname ? strlen(trace->hostname) : 0 };
	ctf_stream_find_origin(stream, CTF_PACKET_CONTEXT, &stream->packet.context);
}

/* How much a free-running counter has grown since the packet before. */
static uint64_t counter_growth(struct ctf_stream *stream, enum ctf_packet_field field)
{
	const struct ctf_value *value = ctf_packet_field(&stream->packet, field);
	uint64_t grown;

	if (!value)
		return 0;
	grown = (value->bits - stream->counters[field]) & ctf_mask(ctf_number_size(value->type));
	stream->counters[field] = value->bits;
	return grown > INT64_MAX ? 0 : grown;
}

static void inherit_counters(struct ctf_stream *stream)
{
	struct ctf_packet_reader before;

	if (!ctf_packet_number(&stream->packet, CTF_SEQUENCE_NUMBER) ||
	    !ctf_find_prior_packet(&stream->packet, &before))
		return;
	for (int i = CTF_SEQUENCE_NUMBER; i <= CTF_OVERWRITTEN; i++)
		stream->counters[i] = ctf_packet_number(&before, i);
	stream->previous_end_time = ctf_packet_end_time(&before);
	stream->has_counters = true;
	ctf_packet_reader_free(&before);
}

static struct ctf_loss count_losses(struct ctf_stream *stream)
{
	struct ctf_loss loss = { 0 };
	uint64_t steps;

	if (!stream->packet.offset)
		inherit_counters(stream);
	steps = counter_growth(stream, CTF_SEQUENCE_NUMBER);
	loss.discarded = counter_growth(stream, CTF_DISCARDED);
	loss.overwritten = counter_growth(stream, CTF_OVERWRITTEN);
	/* What was discarded before a file that starts late belongs to files that are not here. */
	if (!stream->has_counters && !stream->follows_damage && steps && !loss.overwritten)
		loss.discarded = 0;
	if (stream->has_counters && steps > 1 && !loss.overwritten && !stream->follows_damage)
		loss.packets = steps - 1;
	stream->loss_begin_time = stream->previous_end_time;
	stream->previous_end_time = ctf_packet_end_time(&stream->packet);
	stream->has_counters = true;
	stream->follows_damage = false;
	return loss;
}

/* Tracers from before clocks were declared wrote events outside their packets' times. */
static bool has_reliable_times(const struct ctf_packet_reader *packet)
{
	return packet->plan->class.clock && ctf_packet_field(packet, CTF_TIME_BEGIN);
}

static uint64_t beginning_of_packet(const struct ctf_stream *stream)
{
	const struct ctf_value *begin = ctf_packet_field(&stream->packet, CTF_TIME_BEGIN);
	uint64_t clock = stream->cursor.clock;

	return begin ? ctf_advance_clock(clock, begin->bits, ctf_number_size(begin->type)) : clock;
}

static const char *check_packet_times(struct ctf_stream *stream)
{
	const struct ctf_value *end = ctf_packet_field(&stream->packet, CTF_TIME_END);
	uint64_t begin = beginning_of_packet(stream);
	/* A tracer that crashed has not set the end. */
	bool has_end =
		end && ctf_number_size(end->type) == 64 && end->bits && end->bits != UINT64_MAX;

	stream->packet_end_time = UINT64_MAX;
	if (has_reliable_times(&stream->packet)) {
		if (has_end && end->bits < begin)
			return "it ends before it begins";
		if (begin < stream->earliest_packet_time)
			return "it begins before the packet before it ends";
		stream->earliest_packet_time = has_end ? end->bits : begin;
		stream->packet_end_time = has_end ? end->bits : UINT64_MAX;
	}
	stream->cursor.clock = begin;
	return NULL;
}

/* When packets overlap but their events do not, the fault is the earlier packet's end. */
static bool fail_if_earlier_overlaps(struct ctf_stream *stream, uint64_t earlier)
{
	struct ctf_packet_reader *packet = &stream->packet;
	uint64_t begin = beginning_of_packet(stream);
	uint64_t offset = packet->offset;

	if (!has_reliable_times(packet) || begin >= stream->earliest_packet_time ||
	    begin < stream->last_event_time || stream->follows_damage ||
	    stream->earliest_packet_time != stream->packet_end_time)
		return false;
	stream->next_offset = offset;
	stream->intact_bits = ctf_packet_read(packet, earlier) || ctf_packet_is_wrapped(packet) ?
				      0 :
				      packet->content_bits;
	ctf_stream_fail(stream, earlier, xstrdup("the packet ends after the next one begins"));
	return true;
}

static const char *open_content(struct ctf_stream *stream)
{
	struct ctf_packet_reader *packet = &stream->packet;
	struct ctf_cursor *cursor = &stream->cursor;
	uint64_t left = (packet->file.size - packet->offset) * 8;
	const char *problem = NULL;

	cursor->at = cursor->limit = packet->head_bits;
	stream->content_end = packet->content_bits < left ? packet->content_bits : left;
	stream->must_report_truncation = ctf_packet_is_truncated(packet);
	if (ctf_packet_is_wrapped(packet)) {
		problem = ctf_packet_unwrap(packet, &stream->window, &stream->content_end);
		cursor->origin = (uintptr_t)stream->window.data;
		cursor->limit = stream->content_end;
	}
	if (!problem && cursor->allowance < INT64_MAX)
		cursor->allowance += stream->content_end * VALUES_PER_BIT;
	return problem;
}

static void reject_packet(struct ctf_stream *stream, uint64_t offset, const char *problem)
{
	stream->intact_bits = 0;
	stream->follows_damage = true;
	ctf_stream_fail(stream, offset, xformat("the packet cannot be read: %s", problem));
	stream->item.fault.may_be_intact |= ctf_packet_may_be_intact(problem);
}

static void skip_damage(struct ctf_stream *stream, uint64_t offset, const char *problem)
{
	struct ctf_packet_reader *packet = &stream->packet;

	stream->next_offset =
		!packet->file.error && ctf_packet_find(packet, offset + 1, packet->file.size) ?
			packet->offset :
			packet->file.size;
	reject_packet(stream, offset, problem);
}

bool ctf_stream_enter_packet(struct ctf_stream *stream)
{
	struct ctf_packet_reader *packet = &stream->packet;
	struct ctf_item *item = &stream->item;
	uint64_t offset = stream->next_offset;
	uint64_t earlier = packet->offset;
	const char *problem;

	if (offset >= packet->file.size) {
		item->kind = CTF_ITEM_END;
		return true;
	}
	problem = ctf_packet_read(packet, offset);
	/* A later packet shows that this one's size is wrong, rather than the file cut short. */
	if (!problem && ctf_packet_is_truncated(packet))
		problem = ctf_packet_find(packet, offset + 1, packet->file.size) ?
				  "its size takes in later packets" :
				  ctf_packet_read(packet, offset);
	if (problem) {
		skip_damage(stream, offset, problem);
		return true;
	}
	stream->next_offset =
		ctf_packet_is_truncated(packet) ? packet->file.size : offset + packet->size;
	if (ctf_packet_end_time(packet) < stream->seek_time) {
		count_losses(stream);
		return false;
	}
	if (fail_if_earlier_overlaps(stream, earlier))
		return true;
	problem = open_content(stream) ?: check_packet_times(stream);
	if (problem) {
		reject_packet(stream, offset, problem);
		return true;
	}
	stream->packet_count++;
	reset_origin(stream);
	item->kind = CTF_ITEM_LOSS;
	item->loss = count_losses(stream);
	item->cycles = stream->cursor.clock > stream->last_event_time ? stream->cursor.clock :
									stream->last_event_time;
	item->time = ctf_trace_time(item->trace, packet->plan->class.clock, item->cycles,
				    &stream->pair_hint);
	return item->loss.discarded || item->loss.overwritten || item->loss.packets;
}
