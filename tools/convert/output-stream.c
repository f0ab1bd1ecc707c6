#include "tools/convert/output-stream.h"

#include "tools/common/io.h"

#define MAX_HEADER_SIZE 16

static void store_packet(struct output_stream *output)
{
	struct ctf_packet_info *info = &output->file.info;
	size_t head = ctf_packet_head_size(info);
	struct buffer *buffer = &output->encoder.buffer;

	if (!output->has_events)
		ctf_encoder_restart(&output->encoder, head);
	if (!output->file.length) {
		char *name = output->file.path;

		output->file.path = unused_file_name(output->file.directory, name);
		free(name);
	}
	info->spare_bits = buffer->size * 8 - output->encoder.at;
	if (!output->error)
		output->error = -ctf_stream_file_append(&output->file, buffer->data + head,
							buffer->size - head);
	output->has_events = output->has_pending_loss = false;
}

void output_set_context(struct output_stream *output, struct ctf_bytes context)
{
	if (output->context.data && context.size == output->context.size &&
	    memcmp(context.data, output->context.data, context.size) == 0)
		return;
	if (output->has_events)
		store_packet(output);
	output->context.size = 0;
	buffer_add(&output->context, context.data, context.size);
	output->file.info.custom_context = output->context.data;
	output->file.info.custom_size = context.size;
}

struct ctf_encoder *output_start_event(struct output_stream *output, uint32_t id, uint64_t time)
{
	struct ctf_packet_info *info = &output->file.info;
	char header[MAX_HEADER_SIZE];
	char *end;

	if (output->has_events && output->encoder.buffer.size >= output->packet_size)
		store_packet(output);
	time = time > info->end ? time : info->end;
	if (!output->has_events) {
		ctf_encoder_restart(&output->encoder, ctf_packet_head_size(info));
		if (!output->has_pending_loss)
			info->begin = info->end = time;
	}
	end = output->has_type2_headers ? ctf_put_type2_header(header, id, time, time - info->end) :
					  ctf_put_type1_header(header, id, time, time - info->end);
	ctf_encode_bytes(&output->encoder, header, end - header);
	info->end = time;
	output->has_events = true;
	return &output->encoder;
}

/* The next packet with events reports it, since an empty one ends the stream for some readers. */
void output_add_loss(struct output_stream *output, const struct ctf_loss *loss, uint64_t time)
{
	struct ctf_packet_info *info = &output->file.info;

	if (output->has_events)
		store_packet(output);
	if (!output->has_pending_loss)
		info->begin = info->end = time > info->end ? time : info->end;
	/* Readers see only how the counts grow, so they need a packet to start from. */
	if (!output->file.length)
		store_packet(output);
	info->discarded += loss->discarded;
	info->overwritten += loss->overwritten;
	info->sequence_number += loss->packets + (loss->overwritten > 0);
	output->has_pending_loss = true;
}

int output_finish(struct output_stream *output)
{
	if (output->has_events || output->has_pending_loss)
		store_packet(output);
	free(output->encoder.buffer.data);
	free(output->context.data);
	free(output->file.path);
	return output->error;
}
