#include "tools/convert/output-stream.h"

#include "tools/common/io.h"

#define LONGEST_HEADER 16

static void store_packet(struct sink *sink)
{
	struct ctf_packet_info *info = &sink->file.info;
	size_t head = ctf_packet_head_size(info);
	struct buffer *buffer = &sink->encoder.buffer;

	if (!sink->has_events)
		ctf_encoder_restart(&sink->encoder, head);
	if (!sink->file.length) {
		char *name = sink->file.path;

		sink->file.path = unused_file_name(sink->file.directory, name);
		free(name);
	}
	info->spare_bits = buffer->size * 8 - sink->encoder.at;
	if (!sink->error)
		sink->error = -ctf_stream_file_append(&sink->file, buffer->data + head,
						      buffer->size - head);
	sink->has_events = sink->has_untold_loss = false;
}

void sink_set_context(struct sink *sink, struct ctf_bytes context)
{
	if (sink->context.data && context.size == sink->context.size &&
	    memcmp(context.data, sink->context.data, context.size) == 0)
		return;
	if (sink->has_events)
		store_packet(sink);
	sink->context.size = 0;
	buffer_add(&sink->context, context.data, context.size);
	sink->file.info.own_context = sink->context.data;
	sink->file.info.own_size = context.size;
}

struct ctf_encoder *sink_start_event(struct sink *sink, uint32_t id, uint64_t time)
{
	struct ctf_packet_info *info = &sink->file.info;
	char header[LONGEST_HEADER];
	char *end;

	if (sink->has_events && sink->encoder.buffer.size >= sink->packet_size)
		store_packet(sink);
	time = time > info->end ? time : info->end;
	if (!sink->has_events) {
		ctf_encoder_restart(&sink->encoder, ctf_packet_head_size(info));
		if (!sink->has_untold_loss)
			info->begin = info->end = time;
	}
	end = sink->has_type2_headers ? ctf_put_type2_header(header, id, time, time - info->end) :
					ctf_put_event_header(header, id, time, time - info->end);
	ctf_encode_bytes(&sink->encoder, header, end - header);
	info->end = time;
	sink->has_events = true;
	return &sink->encoder;
}

/* The next packet with events tells of it, since an empty one ends the stream for some readers. */
void sink_add_loss(struct sink *sink, const struct ctf_loss *loss, uint64_t time)
{
	struct ctf_packet_info *info = &sink->file.info;

	if (sink->has_events)
		store_packet(sink);
	if (!sink->has_untold_loss)
		info->begin = info->end = time > info->end ? time : info->end;
	/* Readers see only how the counts grow, so they need a packet to start from. */
	if (!sink->file.length)
		store_packet(sink);
	info->discarded += loss->discarded;
	info->overwritten += loss->overwritten;
	info->sequence_number += loss->packets + (loss->overwritten > 0);
	sink->has_untold_loss = true;
}

int sink_finish(struct sink *sink)
{
	if (sink->has_events || sink->has_untold_loss)
		store_packet(sink);
	free(sink->encoder.buffer.data);
	free(sink->context.data);
	free(sink->file.path);
	return sink->error;
}
