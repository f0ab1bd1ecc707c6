#include "tools/ctf/read/stream.h"

#include <inttypes.h>

#include "tools/ctf/read/packet-search.h"
#include "tools/ctf/read/stream-packets.h"

#define ZERO_CHECK_MIN_TIME_BITS 24
#define ZERO_CHECK_BYTES 256
#define likely(condition) __builtin_expect(!!(condition), 1)

void ctf_stream_open_file(struct ctf_stream *stream, const struct ctf_trace *trace,
			  const struct ctf_file *file, struct ctf_pool *pool)
{
	*stream = (struct ctf_stream){
		.item = { .trace = trace,
			  .stream = stream,
			  .time = INT64_MIN,
			  .pid = -1,
			  .tid = -1 },
		.next_offset = file->first,
		.cursor.allowance = CTF_MAX_VALUES,
		.pool = pool,
		.window_size = CTF_DEFAULT_WINDOW,
		.previous_end_time = INT64_MAX,
		.seek_time = INT64_MIN,
	};
	ctf_packet_reader_init(&stream->packet, trace, file);
	stream->packet.file.may_stay_open = true;
	stream->cursor.registers = stream->packet.registers;
}

void ctf_stream_follow_metadata(struct ctf_stream *stream, const struct ctf_metadata *earlier)
{
	size_t capacity = earlier->register_count;

	stream->cursor.registers = stream->packet.registers =
		xgrow(stream->packet.registers, &capacity,
		      stream->item.trace->metadata->register_count, sizeof(uint64_t));
}

void ctf_stream_close(struct ctf_stream *stream)
{
	ctf_packet_reader_free(&stream->packet);
	free(stream->window.data);
	free(stream->message);
}

void ctf_stream_seek(struct ctf_stream *stream, int64_t time)
{
	stream->seek_time = time;
	stream->next_offset = ctf_packet_bisect(&stream->packet, time);
}

/* The stream frees the message. The rest of the packet is abandoned. */
static void fail_at_event(struct ctf_stream *stream, char *message)
{
	const struct ctf_packet_reader *packet = &stream->packet;
	bool is_wrapped = ctf_packet_is_wrapped(packet);

	stream->intact_bits = is_wrapped ? 0 : stream->event_start;
	ctf_stream_fail(stream, packet->offset + stream->intact_bits / 8, message);
}

static void fail_as_truncated(struct ctf_stream *stream)
{
	const struct ctf_packet_reader *packet = &stream->packet;

	fail_at_event(stream,
		      xformat("the file is cut short: the packet at offset %" PRIu64
			      " lacks %" PRIu64 " of its %" PRIu64 " bytes",
			      packet->offset, packet->offset + packet->size - packet->file.size,
			      packet->size));
}

/* Starts the window at the cursor and makes it reach `needed`, or else makes the item a fault. */
static bool move_window(struct ctf_stream *stream, uint64_t needed)
{
	struct ctf_cursor *cursor = &stream->cursor;
	uint64_t from = cursor->at / 8;
	uint64_t size = needed / 8 + 1 - from;
	uint64_t left = (stream->content_end + 7) / 8 - from;

	if (needed > stream->content_end) {
		if (stream->must_report_truncation && needed <= stream->packet.content_bits)
			fail_as_truncated(stream);
		else
			fail_at_event(stream, xformat("the event %s",
						      ctf_decode_problem(CTF_DECODE_SHORT)));
		return false;
	}
	if (size > CTF_MAX_EVENT_BYTES) {
		fail_at_event(stream, xstrdup("the event is larger than the limit of 64 MiB"));
		stream->item.fault.may_be_intact = true;
		return false;
	}
	/* The size is doubled, since the length of a string is not known in advance. */
	size = 2 * size > stream->window_size ? 2 * size : stream->window_size;
	size = size < CTF_MAX_EVENT_BYTES ? size : CTF_MAX_EVENT_BYTES;
	size = size < left ? size : left;
	stream->window.size = 0;
	if (!ctf_file_read(&stream->packet.file, buffer_reserve(&stream->window, size), size,
			   stream->packet.offset + from)) {
		fail_at_event(stream, xformat("cannot read the file: %s",
					      strerror(stream->packet.file.error)));
		return false;
	}
	cursor->origin = (uintptr_t)stream->window.data - (uintptr_t)from;
	cursor->limit = size == left ? stream->content_end : (from + size) * 8;
	return true;
}

/* What decoding changes in a cursor. */
struct saved_cursor {
	uint64_t at;
	uint64_t clock;
	uint64_t allowance;
};

static inline struct saved_cursor save_cursor(const struct ctf_cursor *cursor)
{
	return (struct saved_cursor){ cursor->at, cursor->clock, cursor->allowance };
}

static void restore_cursor(struct ctf_cursor *cursor, struct saved_cursor saved)
{
	cursor->at = saved.at;
	cursor->clock = saved.clock;
	cursor->allowance = saved.allowance;
}

/* Undoes an attempt that failed. Returns whether another is worth making. */
static bool prepare_retry(struct ctf_stream *stream, enum ctf_decode_status status,
			  struct saved_cursor before)
{
	restore_cursor(&stream->cursor, before);
	if (status == CTF_DECODE_SHORT)
		return move_window(stream, stream->cursor.needed);
	if (status != CTF_DECODE_AGAIN)
		fail_at_event(stream, xformat("the event %s", ctf_decode_problem(status)));
	/* Otherwise many bad packets could each use up the whole allowance. */
	if (status == CTF_DECODE_TOO_MANY)
		stream->cursor.allowance /= 2;
	return status == CTF_DECODE_AGAIN;
}

static inline bool read_compact_header(const struct ctf_compact_header *form,
				       struct ctf_cursor *cursor)
{
	uint64_t end = cursor->at + form->id_bits + form->time_bits;
	uint64_t word;

	if (!form->id_count || cursor->at % 8 || end > cursor->limit)
		return false;
	word = ctf_load_word(ctf_cursor_byte(cursor, cursor->at));
	cursor->event_id = word & ctf_mask(form->id_bits);
	if (cursor->event_id >= form->id_count)
		return false;
	cursor->clock = ctf_advance_clock(cursor->clock, word >> form->id_bits, form->time_bits);
	cursor->at = end;
	return true;
}

static bool decode_header(struct ctf_stream *stream)
{
	for (;;) {
		const struct saved_cursor before = save_cursor(&stream->cursor);
		enum ctf_decode_status status;
		struct ctf_value header;

		stream->pool->used = 0;
		stream->cursor.event_id = 0;
		status = ctf_decode(&stream->packet.plan->event_header, &stream->cursor,
				    stream->pool, &header);
		if (status == CTF_DECODE_OK)
			return true;
		if (!prepare_retry(stream, status, before))
			return false;
	}
}

static inline enum ctf_decode_status
decode_scope(struct ctf_stream *stream, const struct ctf_plan *plan, struct ctf_value *value)
{
	value->type = NULL;
	return plan->count ? ctf_decode(plan, &stream->cursor, stream->pool, value) : CTF_DECODE_OK;
}

static inline __attribute__((always_inline)) bool decode_body(struct ctf_stream *stream)
{
	struct ctf_item *item = &stream->item;
	enum ctf_decode_status status;
	struct saved_cursor before;

	do {
		before = save_cursor(&stream->cursor);
		stream->pool->used = 0;
		status = decode_scope(stream, &stream->packet.plan->event_context,
				      &item->stream_context);
		if (likely(!status))
			status = decode_scope(stream, &item->event->context, &item->context);
		if (likely(!status))
			status = decode_scope(stream, &item->event->fields, &item->fields);
	} while (status && prepare_retry(stream, status, before));
	return !status;
}

static inline const struct ctf_event_plan *find_event(const struct ctf_stream_plan *plan,
						      uint64_t id)
{
	if (!plan->has_event_id)
		return plan->event_count == 1 ? plan->events : NULL;
	return id < plan->by_id_count ? plan->by_id[id] : ctf_stream_plan_event(plan, id);
}

/*
 * A crash can leave zeros where a packet's end should be, and they decode as events of id 0. A real
 * header of zeros is rare, and rarer still with only zeros after it, in a packet that ends later.
 */
static bool is_start_of_zeros(struct ctf_stream *stream)
{
	struct ctf_packet_reader *packet = &stream->packet;
	uint64_t left = (stream->content_end - stream->event_start) / 8;
	uint64_t clock = stream->cursor.clock;
	char sample[ZERO_CHECK_BYTES];
	size_t size = left < sizeof(sample) ? left : sizeof(sample);

	if (packet->plan->compact.time_bits < ZERO_CHECK_MIN_TIME_BITS ||
	    ctf_packet_is_wrapped(packet) || stream->packet_end_time == UINT64_MAX ||
	    clock == stream->packet_end_time || clock == stream->last_event_time ||
	    clock == ctf_packet_number(packet, CTF_TIME_BEGIN))
		return false;
	/* It reads the file, so that the answer does not depend on where the window ends. */
	return ctf_file_read(&packet->file, sample, size,
			     packet->offset + stream->event_start / 8) &&
	       bytes_are_zeros(sample, size);
}

/*
 * LTTng can stamp a packet's last event after the packet's end. Any other such event is made a
 * fault here, before its time can put the rest of the stream in the wrong place in a merge.
 */
static __attribute__((cold)) bool allow_late_event(struct ctf_stream *stream)
{
	const struct saved_cursor body = save_cursor(&stream->cursor);
	const char *tracer = ctf_metadata_env_text(stream->item.trace->metadata, "tracer_name");

	if (tracer && strncmp(tracer, "lttng", strlen("lttng")) == 0) {
		if (!decode_body(stream))
			return false;
		if (stream->cursor.at >= stream->content_end) {
			restore_cursor(&stream->cursor, body);
			return true;
		}
	}
	fail_at_event(stream, xstrdup("the event is later than the end of its packet"));
	return false;
}

/* Gives exactly what ctf_trace_time() does. */
static inline int64_t time_of(struct ctf_stream *stream, const struct ctf_clock *clock,
			      uint64_t cycles)
{
	struct ctf_time_base *base = &stream->time_base;
	const struct ctf_trace *trace = stream->item.trace;
	int64_t ns;

	if (trace->pairs.count || !clock)
		return ctf_trace_time(trace, clock, cycles, &stream->pair_hint);
	if (likely(clock == base->clock && cycles >= base->cycles &&
		   cycles - base->cycles <= UINT32_MAX))
		return base->ns +
		       (int64_t)(((cycles - base->cycles) * CTF_NS_PER_SECOND + base->remainder) /
				 clock->frequency);
	ns = ctf_clock_to_ns(clock, cycles);
	/* Within these bounds nothing above can overflow. */
	if (ns > INT64_MIN && ns <= INT64_MAX / 2 && clock->frequency <= INT64_MAX)
		*base = (struct ctf_time_base){ clock, cycles, ns,
						(uint64_t)((__uint128_t)cycles * CTF_NS_PER_SECOND %
							   clock->frequency) };
	return ns;
}

static void read_header(struct ctf_stream *stream)
{
	const struct ctf_stream_plan *plan = stream->packet.plan;
	struct ctf_cursor *cursor = &stream->cursor;
	struct ctf_item *item = &stream->item;

	if (cursor->at >= cursor->limit && !move_window(stream, cursor->at + 1))
		return;
	if (!read_compact_header(&plan->compact, cursor) && !decode_header(stream))
		return;
	item->event = find_event(plan, cursor->event_id);
	if (!item->event && !plan->has_event_id && plan->event_count) {
		fail_at_event(
			stream,
			xstrdup("the stream has several kinds of event, but no id in its event header"));
		item->fault.may_be_intact = true;
	} else if (!item->event) {
		fail_at_event(stream, xformat("the metadata declares no event with id %" PRIu64,
					      cursor->event_id));
	} else if (!cursor->event_id && !(uint16_t)cursor->clock && is_start_of_zeros(stream)) {
		fail_at_event(stream, xstrdup("the rest of the packet is zeros"));
	} else if (cursor->clock < stream->last_event_time) {
		fail_at_event(stream, xstrdup("the event is earlier than the one before it"));
	} else if (likely(cursor->clock <= stream->packet_end_time) || allow_late_event(stream)) {
		item->kind = CTF_ITEM_EVENT;
		item->cycles = cursor->clock;
		item->time = time_of(stream, plan->class.clock, cursor->clock);
	}
}

const struct ctf_item *ctf_stream_peek(struct ctf_stream *stream)
{
	for (;;) {
		stream->event_start = stream->cursor.at;
		if (likely(stream->cursor.at < stream->content_end))
			read_header(stream);
		else if (stream->must_report_truncation)
			fail_as_truncated(stream);
		else if (!ctf_stream_enter_packet(stream))
			continue;
		return &stream->item;
	}
}

const struct ctf_item *ctf_stream_consume(struct ctf_stream *stream)
{
	struct ctf_item *item = &stream->item;

	if (item->kind != CTF_ITEM_EVENT || !decode_body(stream))
		return item;
	if (stream->cursor.at == stream->event_start) {
		fail_at_event(stream,
			      xstrdup("the event takes no room, so the packet would never end"));
	} else {
		stream->last_event_time = item->cycles;
		if (item->stream_context.type)
			ctf_stream_find_origin(stream, CTF_STREAM_CONTEXT, &item->stream_context);
	}
	return item;
}

uint64_t ctf_stream_progress(const struct ctf_stream *stream)
{
	uint64_t offset = stream->packet.offset + stream->cursor.at / 8;

	return stream->content_end && offset < stream->next_offset ? offset : stream->next_offset;
}

const struct ctf_value *ctf_item_field(const struct ctf_item *event, const char *name)
{
	const struct ctf_value *scopes[] = { &event->fields, &event->context,
					     &event->stream_context,
					     &event->stream->packet.context };
	const struct ctf_value *field = NULL;

	for (size_t i = 0; !field && i < ARRAY_SIZE(scopes); i++)
		field = ctf_value_member(scopes[i], name);
	return field;
}
