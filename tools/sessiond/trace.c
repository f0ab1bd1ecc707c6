#include "tools/sessiond/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uuid/uuid.h>

#include "tools/common/alloc.h"
#include "tools/common/io.h"
#include "tools/common/quote.h"
#include "tools/ctf/tsdl-print.h"

/* Raised when a reader has to tell traces of two releases apart. */
#define TRACE_FORMAT_VERSION 1

static bool may_overwrite(const struct trace *trace)
{
	return trace->session->settings.on_full == LTTCTF_ON_FULL_OVERWRITE;
}

static void print_preamble(struct trace *trace)
{
	/* babeltrace shows the first three on each line. */
	const struct ctf_env_entry env[] = {
		{ "hostname", .text = trace->session->hostname },
		{ "procname", .text = trace->program },
		{ "vpid", .number = trace->process.pid },
		{ "vppid", .number = trace->process.parent_pid },
		{ "tracer_name", .text = PACKAGE_NAME },
		{ "tracer_version", .text = PACKAGE_VERSION },
		{ "lttctf_format", .number = TRACE_FORMAT_VERSION },
	};
	const struct ctf_packet_info packet = { .counts_overwritten = may_overwrite(trace),
						.options = &trace->session->options->packets };
	struct arena arena = { 0 };
	struct ctf_stream_class stream = ctf_packet_stream_class(&arena, &packet, NULL, false);
	FILE *out = trace->kinds.metadata;

	tsdl_print_trace(out, trace->uuid, &ctf_packet_header_type);
	tsdl_print_env(out, env, ARRAY_SIZE(env));
	tsdl_print_clock(out, calibration_freeze(&trace->session->calibration));
	tsdl_print_stream(out, &stream);
	arena_free(&arena);
}

struct trace *trace_create(struct session *session, const char *program,
			   const struct lttctf_owner *process)
{
	struct trace *trace = xcalloc(1, sizeof(*trace));

	trace->session = session;
	trace->program = program;
	trace->process = *process;
	trace->process.pid = process->pid > 0 ? process->pid : 0;
	uuid_generate_random(trace->uuid);
	trace->kinds.metadata = must_have(open_memstream(&trace->metadata, &trace->metadata_size));
	print_preamble(trace);
	return trace;
}

static int make_directory(struct trace *trace)
{
	char *program = quote_for_file_name(trace->program);
	int result = -EEXIST;

	for (unsigned int number = 1; result == -EEXIST; number++) {
		free(trace->directory);
		trace->directory = number == 1 ?
					   xformat("%s-%d", program, trace->process.pid) :
					   xformat("%s-%d.%u", program, trace->process.pid, number);
		result =
			mkdirat(trace->session->output, trace->directory, S_IRWXU) < 0 ? -errno : 0;
	}
	free(program);
	return result;
}

static int store_metadata(struct trace *trace)
{
	int output = trace->session->output;
	int result = 0;
	char *path;

	if (fflush(trace->kinds.metadata) != 0)
		return -ENOMEM;
	if (trace->metadata_stored == trace->metadata_size)
		return 0;
	if (!trace->metadata_stored)
		result = make_directory(trace);
	if (result < 0)
		return result;

	path = xformat("%s/metadata", trace->directory);
	result = replace_file(output, path, trace->metadata, trace->metadata_size);
	free(path);
	if (result < 0) {
		if (!trace->metadata_stored)
			unlinkat(output, trace->directory, AT_REMOVEDIR);
		return result;
	}
	trace->session->tally.processes += !trace->metadata_stored;
	trace->metadata_stored = trace->metadata_size;
	return 0;
}

static bool succeeded(struct trace *trace, int result)
{
	if (result < 0 && !trace->session->tally.storage_error)
		trace->session->tally.storage_error = -result;
	return result == 0;
}

struct trace_stream *trace_stream_of_ring(struct trace *trace, uint32_t ring)
{
	struct trace_stream *stream;

	for (stream = trace->streams; stream; stream = stream->next) {
		if (stream->ring == ring)
			return stream;
	}
	stream = xcalloc(1, sizeof(*stream));
	stream->trace = trace;
	stream->ring = ring;
	stream->file.directory = trace->session->output;
	stream->file.info = (struct ctf_packet_info){
		.uuid = trace->uuid,
		.stream_instance_id = ring == STREAM_OF_JOURNAL ? ring : trace->stream_count++,
		.end = trace->session->calibration.start.ticks,
		.counts_overwritten = may_overwrite(trace),
		.options = &trace->session->options->packets,
	};
	stream->next = trace->streams;
	trace->streams = stream;
	return stream;
}

void trace_stream_count_lost(struct trace_stream *stream, uint64_t count, uint32_t causes)
{
	stream->file.info.discarded += count;
	stream->trace->counts.lost += count;
	stream->trace->counts.causes |= causes;
}

void trace_stream_count_overwritten(struct trace_stream *stream, uint64_t count)
{
	/* A skipped number makes other readers show the gap. */
	stream->file.info.sequence_number += count > 0;
	stream->file.info.overwritten += count;
	stream->trace->counts.overwritten += count;
}

static int append(struct trace_stream *stream, char *events, size_t size)
{
	struct ctf_stream_file *file = &stream->file;
	int result;

	if (!file->path && stream->ring == STREAM_OF_JOURNAL)
		file->path = xformat("%s/process_info", stream->trace->directory);
	else if (!file->path)
		file->path = xformat("%s/stream_%lu", stream->trace->directory,
				     (unsigned long)file->info.stream_instance_id);
	result = ctf_stream_file_append(file, events, size);
	if (result == 0) {
		stream->discarded_stored = file->info.discarded;
		stream->overwritten_stored = file->info.overwritten;
	}
	return result;
}

struct encoder trace_stream_encoder(struct trace_stream *stream, const struct buffer_file *file,
				    char *buffer)
{
	const struct calibration *calibration = &stream->trace->session->calibration;

	return (struct encoder){
		.kinds = &stream->trace->kinds,
		.file = file,
		/* One time far in the future would hold all later events there. */
		.latest_plausible_time =
			lttctf_clock_read(calibration->clock) + calibration->frozen.frequency,
		.start = buffer + CTF_PACKET_HEADROOM,
		.out = buffer + CTF_PACKET_HEADROOM,
		.last_time = stream->file.info.end,
	};
}

void trace_stream_store(struct trace_stream *stream, const struct encoder *encoder)
{
	struct trace *trace = stream->trace;

	if (!encoder->count)
		return;
	stream->file.info.begin = encoder->first_time;
	stream->file.info.end = encoder->last_time;
	stream->file.info.spare_bits = encoder->spare_bits;
	if (succeeded(trace, store_metadata(trace)) &&
	    succeeded(trace, append(stream, encoder->start, encoder->out - encoder->start)))
		trace->counts.events += encoder->count;
	else
		trace_stream_count_lost(stream, encoder->count, LOSS_STORAGE);
}

/* An empty packet ends the stream for some readers, so there is only this one, at the end. */
static void store_last_losses(struct trace_stream *stream)
{
	struct ctf_packet_info *info = &stream->file.info;
	uint64_t now = lttctf_clock_read(stream->trace->session->settings.clock);
	char headroom[CTF_PACKET_HEADROOM];

	if (!stream->trace->metadata_stored || (info->discarded == stream->discarded_stored &&
						info->overwritten == stream->overwritten_stored))
		return;
	info->begin = info->end;
	info->end = now > info->begin ? now : info->begin;
	succeeded(stream->trace, append(stream, headroom + sizeof(headroom), 0));
}

void trace_finish(struct trace *trace)
{
	succeeded(trace, store_metadata(trace));
	trace->counts.bytes = trace->metadata_stored;
	while (trace->streams) {
		struct trace_stream *stream = trace->streams;

		store_last_losses(stream);
		trace->counts.bytes += stream->file.length;
		trace->streams = stream->next;
		free(stream->file.path);
		free(stream);
	}
	tally_add_process(&trace->session->tally, trace->program, trace->process.pid,
			  &trace->counts);
	event_kinds_free(&trace->kinds);
	fclose(trace->kinds.metadata);
	free(trace->metadata);
	free(trace->directory);
	free(trace);
}
