#include "tools/live/feed-trace.h"

#include "tools/ctf/read/metadata-file.h"
#include "tools/protocol/trace-folder.h"

#define KEPT_CLOCK_PAIRS 256

void feed_trace_add_packet(struct feed_trace *own, uint32_t stream, const char *bytes, size_t size)
{
	struct feed_stream *found = own->streams;

	while (found && found->number != stream)
		found = found->next;
	if (!found) {
		found = xcalloc(1, sizeof(*found));
		found->number = stream;
		found->next = own->streams;
		own->streams = found;
	}
	buffer_add(&found->bytes, bytes, size);
}

static void empty(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

static int compare_lines(const void *one, const void *other)
{
	return ctf_compare((*(struct ctf_event_plan *const *)one)->line,
			   (*(struct ctf_event_plan *const *)other)->line);
}

/* Caches know an event by its index, and a new event may have a lower id than an old one. */
static struct ctf_metadata *index_in_order_of_text(struct ctf_metadata *metadata)
{
	struct ctf_event_plan **events = xcalloc(metadata->event_count, sizeof(void *));

	for (size_t i = 0; i < metadata->event_count; i++)
		events[i] = &metadata->events[i];
	qsort(events, metadata->event_count, sizeof(void *), compare_lines);
	for (size_t i = 0; i < metadata->event_count; i++)
		events[i]->index = i;
	free(events);
	return metadata;
}

struct ctf_metadata *feed_trace_parse_metadata(struct feed_trace *own)
{
	struct ctf_metadata_file file = ctf_metadata_file_parse(
		(struct ctf_bytes){ own->new_metadata.data, own->new_metadata.size }, NULL);

	empty(&own->new_metadata);
	free(file.text.data);
	if (!file.fault)
		return index_in_order_of_text(file.metadata);
	free(file.fault);
	ctf_metadata_free(file.metadata);
	return NULL;
}

void feed_trace_join_set(struct feed_trace *own, struct feed_set *set)
{
	struct ctf_trace_set *traces = &set->traces;
	struct ctf_trace *trace = arena_alloc(&set->arena, sizeof(*trace));

	*trace = (struct ctf_trace){ traces, traces->count,
				     .primary = own->partner ? own->partner->trace : trace };
	traces->traces =
		xgrow(traces->traces, &traces->capacity, traces->count + 1, sizeof(void *));
	traces->traces[traces->count++] = trace;
	set->open_count++;
	own->set = set;
	own->trace = trace;
}

void feed_trace_set_metadata(struct feed_trace *own, struct ctf_metadata *metadata)
{
	struct ctf_metadata *earlier = own->trace->metadata;

	ctf_trace_set_metadata(own->trace, metadata);
	buffer_add(&own->versions, &metadata, sizeof(void *));
	for (struct feed_stream *stream = own->streams; stream; stream = stream->next) {
		if (stream->set)
			ctf_stream_follow_metadata(&stream->stream, earlier);
	}
}

static void add_clock_pairs(struct feed_trace *own)
{
	struct ctf_clock_pairs *pairs = &own->trace->pairs;
	size_t first = pairs->count > KEPT_CLOCK_PAIRS ? pairs->count - KEPT_CLOCK_PAIRS : 0;

	for (size_t i = first; i < pairs->count; i++)
		ctf_clock_pair_encode(&pairs->items[i], &own->new_pairs);
	free(pairs->items);
	*pairs = ctf_clock_pairs_decode(own->new_pairs.data, own->new_pairs.size);
	empty(&own->new_pairs);
	for (struct feed_stream *stream = own->streams; stream; stream = stream->next)
		stream->stream.pair_hint = 0;
}

/* A thread is known by the address of its stream's path, so that must not be used again. */
static void open_stream(struct feed_trace *own, struct feed_stream *stream, struct ctf_pool *pool)
{
	char *path = trace_folder_stream_path("", stream->number);
	struct ctf_file file = { .path = arena_strdup(&own->set->arena, path) };

	ctf_stream_open_file(&stream->stream, own->trace, &file, pool);
	stream->set = own->set;
	free(path);
}

/* A stack may be stamped after its first use, so the journal is read ahead of the events. */
static void read_journal_ahead(struct feed_trace *own, const struct feed_stream *stream)
{
	struct ctf_file fresh = stream->stream.packet.file;

	fresh.bytes += stream->old_size;
	fresh.first += stream->old_size;
	image_read_more(own->set->symbols, own->trace, &fresh);
}

void feed_trace_resume(struct feed_trace *own, struct ctf_merge *merge, uint64_t until)
{
	if (own->new_pairs.size)
		add_clock_pairs(own);
	for (struct feed_stream *stream = own->streams; stream; stream = stream->next) {
		struct ctf_file *file = &stream->stream.packet.file;

		if (!stream->bytes.size)
			continue;
		if (!stream->set)
			open_stream(own, stream, &merge->pool);
		file->bytes = stream->bytes.data;
		file->size = file->first + stream->bytes.size;
		if (stream->number == FRAME_STREAM_OF_JOURNAL &&
		    stream->bytes.size > stream->old_size)
			read_journal_ahead(own, stream);
		ctf_merge_add(merge, &stream->stream, until);
	}
}

/* A busy stream keeps its room, and an idle one gives it up. */
static void trim_stream(struct feed_stream *stream)
{
	struct ctf_packet_reader *packet = &stream->stream.packet;
	bool is_read = stream->stream.item.kind == CTF_ITEM_END;
	size_t done = is_read ? stream->bytes.size : packet->offset - packet->file.first;

	if (!stream->bytes.size) {
		empty(&stream->bytes);
		empty(&stream->stream.window);
		return;
	}
	packet->file.first += done;
	stream->old_size = stream->bytes.size -= done;
	memmove(stream->bytes.data, stream->bytes.data + done, stream->bytes.size);
}

size_t feed_trace_trim(struct feed_trace *own)
{
	size_t left = 0;

	for (struct feed_stream *stream = own->streams; stream; stream = stream->next) {
		trim_stream(stream);
		left += stream->bytes.size;
	}
	return left;
}

void feed_metadata_free(struct buffer *pointers)
{
	for (size_t i = 0; i < pointers->size / sizeof(void *); i++)
		ctf_metadata_free(((struct ctf_metadata **)pointers->data)[i]);
	empty(pointers);
}

void feed_trace_free(struct feed_trace *own, bool frees_metadata)
{
	while (own->streams) {
		struct feed_stream *stream = own->streams;

		own->streams = stream->next;
		if (stream->set)
			ctf_stream_close(&stream->stream);
		free(stream->bytes.data);
		free(stream);
	}
	if (own->trace) {
		struct buffer *versions = &own->versions;

		if (!frees_metadata) {
			buffer_add(&own->set->metadata, versions->data, versions->size);
			versions->size = 0;
		}
		feed_metadata_free(versions);
		free(own->trace->pairs.items);
		*own->trace = (struct ctf_trace){ own->trace->set, own->trace->index,
						  .primary = own->trace->primary };
	}
	free(own->new_metadata.data);
	free(own->new_pairs.data);
	free(own);
}
