#include "tools/convert/writer.h"

#include <uuid/uuid.h>

#include "tools/common/io.h"
#include "tools/convert/env.h"
#include "tools/convert/output-stream.h"

#define USUAL_PACKET_SIZE (256 << 10)
#define ALL_PACKETS_SIZE (16 << 20)

/* A stream that is read, for as long as its packets are of one class. */
struct source {
	const struct ctf_stream *stream;
	const struct ctf_stream_plan *plan;
	const struct layout *layout;
	struct sink *sink;
	uint64_t packet_offset; /* of the packet whose context the sink has */
};

void writer_start(struct writer *writer, const struct convert_options *options,
		  const struct ctf_trace_set *sources, int directory)
{
	*writer = (struct writer){ .options = options,
				   .sources = sources,
				   .directory = directory,
				   .has_several_hosts = !env_is_shared(sources, "hostname") };
	uuid_generate_random(writer->declarations.uuid);
}

static uint32_t declare_event(struct writer *writer, const struct layout *layout,
			      struct ctf_event_class class)
{
	class.stream_id = layout->class.id;
	return declarations_add_event(&writer->declarations, class);
}

static struct sink *add_sink(struct writer *writer, const struct layout *layout,
			     const struct ctf_item *item)
{
	const struct convert_options *options = writer->options;
	size_t share = ALL_PACKETS_SIZE / (options->merges ? 1 : item->trace->file_count);
	struct sink *sink = arena_alloc(&writer->routes.arena, sizeof(*sink));

	sink->file = (struct ctf_stream_file){
		.directory = writer->directory,
		.path = options->merges ? xformat("stream_%zu", writer->sink_count) :
					  xstrdup(basename(item->stream->packet.file.path)),
		.info = { .uuid = writer->declarations.uuid,
			  .stream_instance_id = writer->sink_count,
			  .counts_overwritten = layout->counts_overwritten,
			  .options = &options->packets,
			  .stream_id = layout->class.id },
	};
	sink->packet_size = share < USUAL_PACKET_SIZE ? share : USUAL_PACKET_SIZE;
	sink->has_type2_headers = options->has_type2_headers;
	writer->sinks = arena_extend(&writer->routes.arena, writer->sinks, writer->sink_count,
				     sizeof(void *));
	return writer->sinks[writer->sink_count++] = sink;
}

static void init_source(struct writer *writer, struct source *source, const struct ctf_item *item)
{
	struct layout *layout = layout_make(&writer->routes.arena, item, writer->options,
					    writer->has_several_hosts);
	bool has_sink;

	layout->class.id = declarations_add_stream(&writer->declarations, layout->class);
	/* Merged, each class has one stream, and both are numbered as they come. */
	has_sink = writer->options->merges && layout->class.id < writer->sink_count;
	*source = (struct source){ item->stream, item->stream->packet.plan, layout,
				   has_sink ? writer->sinks[layout->class.id] :
					      add_sink(writer, layout, item),
				   UINT64_MAX };
}

static struct source *source_of(struct writer *writer, const struct ctf_item *item)
{
	const struct ctf_stream_plan *plan = item->stream->packet.plan;
	struct source *source = writer->latest;

	if (!source || source->stream != item->stream || source->plan != plan) {
		source = writer->latest = DICTIONARY_GET(&writer->sources_seen, struct source,
							 KEY(item->stream), KEY(plan));
		if (!source->stream)
			init_source(writer, source, item);
	}
	if (source->packet_offset != item->stream->packet.offset)
		sink_set_context(source->sink,
				 layout_packet_context(source->layout, item, &writer->scratch));
	source->packet_offset = item->stream->packet.offset;
	return source;
}

static uint64_t time_of(const struct writer *writer, const struct ctf_item *item)
{
	__int128_t ns = item->time - (__int128_t)writer->options->first_second * CTF_NS_PER_SECOND;

	if (!convert_unifies(writer->options))
		return item->cycles;
	return ns < 0 ? 0 : (uint64_t)ns;
}

static uint32_t id_of(struct writer *writer, const struct source *source,
		      const struct ctf_item *event)
{
	void **slot = class_cache_slot(&writer->routes, event->trace, event->event);
	struct ctf_event_class class;

	if (!*slot) {
		class = event->event->class;
		if (writer->options->imitates_lttng)
			class = lttng_rename(&writer->routes.arena, class);
		*slot = arena_copy(&writer->routes.arena,
				   &(uint32_t){ declare_event(writer, source->layout, class) },
				   sizeof(uint32_t));
	}
	return *(uint32_t *)*slot;
}

static struct ctf_encoder *start_event(struct writer *writer, const struct source *source,
				       const struct ctf_item *event, uint32_t id, uint64_t ip)
{
	struct ctf_encoder *out = sink_start_event(source->sink, id, time_of(writer, event));

	layout_encode_event_context(source->layout, event, ip, out);
	return out;
}

static void add_companions(struct writer *writer, const struct source *source,
			   const struct ctf_item *event)
{
	const struct lttng_companion *companions = writer->lttng.companions;
	size_t count = lttng_companions(&writer->lttng, event);

	for (size_t i = 0; i < count; i++) {
		uint32_t id = declare_event(writer, source->layout, *companions[i].class);
		struct ctf_encoder *out = start_event(writer, source, event, id, 0);

		if (companions[i].fields.size)
			ctf_encode_bytes(out, companions[i].fields.data, companions[i].fields.size);
	}
}

static void add_event(struct writer *writer, const struct source *source,
		      const struct ctf_item *event)
{
	uint64_t ip = writer->options->imitates_lttng ? lttng_follow(&writer->lttng, event) : 0;
	struct ctf_encoder *out =
		start_event(writer, source, event, id_of(writer, source, event), ip);

	ctf_encode(out, &event->context);
	ctf_encode(out, &event->fields);
	if (writer->options->imitates_lttng)
		add_companions(writer, source, event);
}

/* The packet's context may be unusable, so only a stream that is being written can be marked. */
static void add_damage(struct writer *writer, const struct ctf_item *fault)
{
	const struct ctf_stream_plan *plan = fault->stream ? fault->stream->packet.plan : NULL;
	struct source *source =
		DICTIONARY_FIND(&writer->sources_seen, KEY(fault->stream), KEY(plan));

	if (source)
		sink_add_loss(source->sink, &(struct ctf_loss){ .packets = 1 }, 0);
}

void writer_add(struct writer *writer, const struct ctf_item *item)
{
	struct source *source;

	if (item->kind == CTF_ITEM_FAULT) {
		add_damage(writer, item);
		return;
	}
	source = source_of(writer, item);
	if (item->kind == CTF_ITEM_EVENT)
		add_event(writer, source, item);
	else
		sink_add_loss(source->sink, &item->loss, time_of(writer, item));
	writer->error = writer->error ?: source->sink->error;
}

static void declare_for_lttng(struct writer *writer)
{
	const struct ctf_event_class *declared;

	for (size_t i = 0; (declared = lttng_declared_class(&writer->lttng, i)); i++) {
		struct ctf_event_class class = *declared;

		for (; class.stream_id < writer->declarations.stream_count; class.stream_id++)
			declarations_add_event(&writer->declarations, class);
	}
}

/* Ticks that are copied as they are need their corrections too. */
static int copy_clock_pairs(const struct writer *writer)
{
	const struct ctf_clock_pairs *pairs = &writer->sources->traces[0]->pairs;
	struct buffer bytes = { 0 };
	int result = 0;

	for (size_t i = 0; i < pairs->count; i++)
		ctf_clock_pair_encode(&pairs->items[i], &bytes);
	if (bytes.size)
		result = replace_file(writer->directory, CTF_CLOCK_PAIRS_NAME, bytes.data,
				      bytes.size);
	free(bytes.data);
	return -result;
}

char *writer_finish(struct writer *writer)
{
	const struct convert_options *options = writer->options;
	struct env env = env_merge(&writer->routes.arena, writer->sources, lttng_env,
				   options->imitates_lttng ? LTTNG_ENV_COUNT : 0);

	for (size_t i = 0; i < writer->sink_count; i++) {
		int error = sink_finish(writer->sinks[i]);

		writer->error = writer->error ?: error;
	}
	if (!writer->error && !convert_unifies(options))
		writer->error = copy_clock_pairs(writer);
	if (writer->error)
		return xstrdup(strerror(writer->error));
	if (options->imitates_lttng)
		declare_for_lttng(writer);
	return declarations_store(&writer->declarations, writer->directory, env.entries, env.count,
				  options->packetizes_metadata);
}

void writer_free(struct writer *writer)
{
	dictionary_free(&writer->sources_seen);
	declarations_free(&writer->declarations);
	class_cache_free(&writer->routes);
	lttng_free(&writer->lttng);
	free(writer->scratch.buffer.data);
}
