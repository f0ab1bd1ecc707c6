#include "tools/sessiond/session/trace.h"

#include <errno.h>
#include <uuid/uuid.h>

#include "liblttctf/shared/sys.h"
#include "tools/common/alloc.h"
#include "tools/common/quote.h"
#include "tools/ctf/ctf2/print.h"
#include "tools/protocol/trace-folder.h"
#include "tools/sessiond/session/facts.h"
#include "tools/sessiond/source/ids.h"

/* Raise this when a reader has to tell traces of two releases apart. */
#define TRACE_FORMAT_VERSION 1

/* Its files start with lttctf:process, module_load and stack. See process_info_add_types(). */
#define USUAL_KINDS_OF_PROBE 3

static struct ctf_packet_info packet_template(const struct trace *trace)
{
	const struct session *session = trace->session;

	return (struct ctf_packet_info){
		.uuid = trace->uuid,
		.counts_overwritten = session->settings.on_full == LTTCTF_ON_FULL_OVERWRITE,
		.records_cpu = session->settings.records_cpu,
		.options = &session->options.packets,
	};
}

static const char *image_origin(const struct trace *trace, uint64_t flags)
{
	if (trace->process.process_key)
		return "shared";
	if (flags & LTTCTF_BUFFER_FORKED)
		return "fork";
	return flags & LTTCTF_BUFFER_ATTACHED ? "attach" : "exec";
}

static void print_preamble(struct trace *trace, const char *image_id,
			   const struct buffer_file *file, int32_t own_pid)
{
	const struct lttctf_buffer_header *header = &file->header;
	/* babeltrace shows the first three on each line. */
	struct ctf_env_entry env[16] = {
		{ "hostname", .text = trace->session->hostname },
		{ "procname", .text = trace->program },
		{ "vpid", .number = trace->process.pid },
		{ "vppid", .number = trace->process.parent_pid },
		{ "image_id", .text = image_id },
		{ "image_origin", .text = image_origin(trace, header->flags) },
		{ "image_start_ns", .number = (int64_t)header->birth_ns },
		{ "tracer_name", .text = PACKAGE_NAME },
		{ "tracer_version", .text = PACKAGE_VERSION },
		{ "lttctf_format", .number = TRACE_FORMAT_VERSION },
	};
	size_t count = 0;
	const struct ctf_packet_info packet = packet_template(trace);
	struct arena arena = { 0 };
	struct ctf_stream_class stream = ctf_packet_stream_class(&arena, &packet, NULL, false);
	FILE *out = trace->kinds.metadata;

	while (env[count].name)
		count++;
	if (header->flags & LTTCTF_BUFFER_FROM_OUTSIDE)
		env[count++] = (struct ctf_env_entry){ "observer", .text = "lttctf-probe" };
	if (buffer_file_is_foreign(file))
		env[count++] = (struct ctf_env_entry){ "uid", .number = file->checks->uid };
	if (file->guest && own_pid != trace->process.pid)
		env[count++] = (struct ctf_env_entry){ "namespace_pid", .number = own_pid };
	trace->kinds.printer->trace(out, trace->uuid, &ctf_packet_header_type, env, count);
	trace->kinds.printer->clock(out, calibration_freeze(&trace->session->state->calibration));
	trace->kinds.printer->stream(out, &stream);
	arena_free(&arena);
}

/*
 * The journal is read after the rings, so its kinds would have the metadata replaced once more. On
 * ext4 that starts a write to the disk, which a build would pay for each of its processes.
 */
static void declare_usual_kinds(struct trace *trace, const struct buffer_file *file)
{
	const struct event_kind *kind;
	uint64_t offset = 0;

	for (int i = 0; i < USUAL_KINDS_OF_PROBE &&
			(kind = event_kinds_load(&trace->kinds, file, lttctf_id_of_offset(offset)));
	     i++)
		offset += lttctf_round_up(kind->descriptor->size, LTTCTF_DESCRIPTOR_ALIGNMENT);
}

/* The file's name is unique, and the same for a daemon that takes over. */
char *trace_image_id(const struct buffer_file *file, uint32_t process_key)
{
	return xformat("%s-%u", file->name + strlen(LTTCTF_BUFFER_PREFIX), process_key);
}

struct trace *trace_create(struct session *session, struct store *store,
			   const struct buffer_file *file, const struct lttctf_owner *process,
			   struct loss_counts *counts)
{
	const char *program = file->header.program;
	struct trace *trace = xcalloc(1, sizeof(*trace));
	char *image_id = trace_image_id(file, process->process_key);
	char *file_name = quote_for_file_name(program);

	*trace = (struct trace){ .session = session,
				 .store = store,
				 .program = program,
				 .process = ids_process(file, process),
				 .earliest_time = store->start_time,
				 .counts = counts };
	trace->process.pid = trace->process.pid > 0 ? trace->process.pid : 0;
	trace->stored.name = xformat("%s-%d", file_name, trace->process.pid);
	free(file_name);
	uuid_generate_random(trace->uuid);
	memcpy(&trace->stored.id, trace->uuid, sizeof(trace->stored.id));
	trace->kinds.printer = ctf_printer_for(session->options.packets.is_ctf2);
	trace->kinds.metadata = must_have(open_memstream(&trace->metadata, &trace->metadata_size));
	print_preamble(trace, image_id, file, process->process_key ? process->pid : file->own_pid);
	if (file->header.flags & LTTCTF_BUFFER_FROM_OUTSIDE)
		declare_usual_kinds(trace, file);
	free(image_id);
	return trace;
}

static bool check_result(struct trace *trace, int result)
{
	struct summary *summary = trace->store->summary;

	if (result < 0 && !summary->storage_error && trace->store->kind != STORE_PIPE)
		summary->storage_error = -result;
	return result == 0;
}

static bool store_metadata(struct trace *trace)
{
	if (fflush(trace->kinds.metadata) != 0)
		return check_result(trace, -ENOMEM);
	return check_result(trace, store_put_metadata(trace->store, &trace->stored, trace->metadata,
						      trace->metadata_size));
}

/* Journal entries from before the trace began get the time of its beginning. */
static uint64_t earliest_time_of(const struct trace *trace, uint32_t ring)
{
	return ring == STREAM_OF_JOURNAL ? trace->earliest_time :
					   trace->session->state->calibration.earliest;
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
	stream->file.info = packet_template(trace);
	stream->file.info.stream_instance_id =
		ring == STREAM_OF_JOURNAL ? ring : trace->stream_count++;
	stream->file.info.end = earliest_time_of(trace, ring);
	stream->next = trace->streams;
	trace->streams = stream;
	return stream;
}

void trace_stream_count_lost(struct trace_stream *stream, uint64_t count, uint32_t causes)
{
	stream->file.info.discarded += count;
	stream->trace->counts->lost += count;
	stream->trace->counts->causes |= causes;
	stream->trace->store->summary->totals->lost += count;
}

void trace_stream_count_overwritten(struct trace_stream *stream, uint64_t count)
{
	/* A skipped number makes other readers show the gap. */
	stream->file.info.sequence_number += count > 0;
	stream->file.info.overwritten += count;
	stream->trace->counts->overwritten += count;
	stream->trace->store->summary->totals->overwritten += count;
}

static bool is_in(struct tick_range range, uint64_t ticks)
{
	return range.first <= ticks && ticks <= range.last;
}

/* Stores the clock pairs that the packet needs. Times after the latest reading have none yet. */
static bool store_clock_pairs(struct trace *trace, const struct ctf_packet_info *packet)
{
	struct calibration *calibration = &trace->session->state->calibration;
	struct ctf_clock_pairs pairs = calibration_pairs(calibration);
	uint64_t settled = calibration->latest.ticks;
	size_t first = ctf_clock_pairs_until(&pairs, packet->begin);
	size_t end = ctf_clock_pairs_until(&pairs, packet->end < settled ? packet->end : settled);
	struct tick_range stored = trace->pairs_stored;
	struct tick_range wanted;
	struct buffer bytes = { 0 };
	bool is_stored;

	first -= first > 0;
	if (first >= end)
		return true;
	wanted = (struct tick_range){ pairs.items[first].ticks, pairs.items[end - 1].ticks };
	if (stored.last) {
		wanted.first = stored.first < wanted.first ? stored.first : wanted.first;
		wanted.last = stored.last > wanted.last ? stored.last : wanted.last;
	}
	for (size_t i = 0; i < pairs.count; i++) {
		if (is_in(wanted, pairs.items[i].ticks) && !is_in(stored, pairs.items[i].ticks))
			ctf_clock_pair_encode(&pairs.items[i], &bytes);
	}
	is_stored = !bytes.size ||
		    check_result(trace, store_put_clock_pairs(trace->store, &trace->stored,
							      bytes.data, bytes.size));
	if (is_stored)
		trace->pairs_stored = wanted;
	free(bytes.data);
	return is_stored;
}

/* This follows the first packet, since on a full disk a count of losses matters more. */
static void store_first_facts(struct trace *trace)
{
	struct buffer lines = { 0 };
	char uuid[UUID_STR_LEN];

	trace->has_facts = true;
	facts_store(trace->session, trace->store, &trace->stored, &trace->periods_stored, &lines);
	uuid_unparse_lower(trace->uuid, uuid);
	ctf_fact_add(&lines, "trace", "ss", uuid, trace->stored.name);
	facts_store_in_folder(trace->session, trace->store, &lines);
}

static void add_stream_fact(const struct trace_stream *stream)
{
	char *path = trace_folder_stream_path("", stream->file.info.stream_instance_id);

	if (stream->file.length)
		ctf_fact_add(&stream->trace->facts, "stream", "sn", basename(path),
			     (int64_t)stream->file.length);
	free(path);
}

void trace_store_facts(struct trace *trace)
{
	for (const struct trace_stream *stream = trace->streams; stream; stream = stream->next)
		add_stream_fact(stream);
	if (!trace->has_facts && trace->stored.metadata_size)
		store_first_facts(trace);
	if (trace->has_facts)
		facts_store(trace->session, trace->store, &trace->stored, &trace->periods_stored,
			    &trace->facts);
}

static bool store_packet(struct trace_stream *stream, char *events, size_t size, uint64_t count)
{
	struct ctf_stream_file *file = &stream->file;
	struct trace *trace = stream->trace;

	/* A count of losses is stored even if its clock pairs could not be. */
	if (!store_metadata(trace) || (!store_clock_pairs(trace, &file->info) && count) ||
	    !check_result(trace, store_put_packet(trace->store, &trace->stored, file, events, size,
						  count)))
		return false;
	stream->discarded_stored = file->info.discarded;
	stream->overwritten_stored = file->info.overwritten;
	trace->store->summary->totals->events += count;
	if (!trace->has_facts)
		store_first_facts(trace);
	return true;
}

struct encoder trace_stream_encoder(struct trace_stream *stream, const struct buffer_file *file,
				    char *buffer)
{
	struct calibration *calibration = &stream->trace->session->state->calibration;

	return (struct encoder){
		.kinds = &stream->trace->kinds,
		.file = file,
		/* A time far in the future would raise the times of all later events. */
		.latest_plausible_time =
			calibration_now(calibration) + calibration->frozen.frequency,
		.start = buffer + CTF_PACKET_HEADROOM,
		.out = buffer + CTF_PACKET_HEADROOM,
		.last_time = stream->file.info.end,
	};
}

void trace_stream_store(struct trace_stream *stream, const struct encoder *encoder)
{
	struct trace *trace = stream->trace;
	/* Readers order events by whole nanoseconds, and one tick may be less than that. */
	uint64_t margin =
		trace->session->state->calibration.frozen.frequency / LTTCTF_NS_PER_SECOND + 1;

	if (!encoder->count)
		return;
	stream->file.info.begin = encoder->first_time;
	stream->file.info.end = encoder->last_time;
	stream->file.info.spare_bits = encoder->spare_bits;
	if (encoder->first_time > margin && encoder->first_time - margin < trace->earliest_time)
		trace->earliest_time = encoder->first_time - margin;
	if (!store_packet(stream, encoder->start, encoder->out - encoder->start, encoder->count))
		trace_stream_count_lost(stream, encoder->count,
					trace->store->kind == STORE_PIPE ? LOSS_PIPE :
									   LOSS_STORAGE);
}

/* An empty packet ends the stream for some readers, so later events go to a new file. */
static void start_new_file(struct trace_stream *stream)
{
	struct ctf_packet_info info = stream->file.info;

	add_stream_fact(stream);
	info.stream_instance_id = stream->trace->stream_count++;
	info.sequence_number = info.discarded = info.overwritten = 0;
	info.end = info.begin;
	free(stream->file.path);
	stream->file = (struct ctf_stream_file){ .info = info };
	stream->discarded_stored = stream->overwritten_stored = 0;
}

void trace_stream_store_losses(struct trace_stream *stream)
{
	struct ctf_packet_info *info = &stream->file.info;
	uint64_t now = calibration_now(&stream->trace->session->state->calibration);
	char headroom[CTF_PACKET_HEADROOM];

	if (info->discarded == stream->discarded_stored &&
	    info->overwritten == stream->overwritten_stored)
		return;
	info->begin = info->end;
	info->end = now > info->begin ? now : info->begin;
	if (store_packet(stream, headroom + sizeof(headroom), 0, 0))
		start_new_file(stream);
	else
		info->end = info->begin;
}

void trace_stream_end_losses(struct trace_stream *stream)
{
	struct ctf_packet_info *info = &stream->file.info;

	trace_stream_store_losses(stream);
	stream->trace->store->summary->totals->lost_not_in_trace +=
		info->discarded - stream->discarded_stored;
	info->discarded = stream->discarded_stored;
}

void trace_store_losses(struct trace *trace)
{
	for (struct trace_stream *stream = trace->streams; stream; stream = stream->next)
		trace_stream_store_losses(stream);
}

void trace_finish(struct trace *trace)
{
	store_metadata(trace);
	for (struct trace_stream *stream = trace->streams; stream; stream = stream->next)
		trace_stream_end_losses(stream);
	trace_store_facts(trace);
	while (trace->streams) {
		struct trace_stream *stream = trace->streams;

		trace->streams = stream->next;
		free(stream->file.path);
		free(stream);
	}
	store_end_trace(trace->store, &trace->stored);
	event_kinds_free(&trace->kinds);
	fclose(trace->kinds.metadata);
	used_stacks_free(&trace->stacks);
	free(trace->facts.data);
	free(trace->metadata);
	free(trace);
}
