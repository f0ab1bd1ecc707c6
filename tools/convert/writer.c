#include "tools/convert/writer.h"

#include <errno.h>
#include <uuid/uuid.h>

#include "tools/common/io.h"
#include "tools/convert/inputs.h"
#include "tools/convert/output-stream.h"
#include "tools/convert/translate.h"
#include "tools/ctf/tsdl/field-names.h"

#define DEFAULT_PACKET_SIZE (256 << 10)
#define TOTAL_PACKET_BYTES (16 << 20)

/* A stream that is read, for as long as its packets are of one class. */
struct input_stream {
	const struct ctf_stream *stream;
	const struct ctf_stream_plan *plan;
	const struct translation *classes;
	const struct layout *layout;
	struct output_stream *output;
	uint64_t packet_offset; /* of the packet whose context the output has */
};

void writer_start(struct writer *writer, const struct convert_options *options,
		  const struct ctf_trace_set *set, int directory)
{
	*writer = (struct writer){ .options = options,
				   .set = set,
				   .directory = directory,
				   .has_several_hosts = !env_is_shared(set, "hostname") };
	writer->declarations.is_ctf2 = writer->scratch.packs_bit_fields = options->packets.is_ctf2;
	uuid_generate_random(writer->declarations.uuid);
}

static uint32_t declare_event(struct writer *writer, const struct layout *layout,
			      struct ctf_event_class class)
{
	class.stream_id = layout->class.id;
	return declarations_add_event(&writer->declarations, class);
}

static struct output_stream *add_output(struct writer *writer, const struct layout *layout,
					const struct ctf_item *item)
{
	const struct convert_options *options = writer->options;
	size_t share = TOTAL_PACKET_BYTES / (options->merges ? 1 : item->trace->file_count);
	struct output_stream *output = arena_alloc(&writer->event_ids.arena, sizeof(*output));

	output->file = (struct ctf_stream_file){
		.directory = writer->directory,
		.path = options->merges ? xformat("stream_%zu", writer->output_count) :
					  xstrdup(basename(item->stream->packet.file.path)),
		.info = { .uuid = writer->declarations.uuid,
			  .stream_instance_id = writer->output_count,
			  .counts_overwritten = layout->counts_overwritten,
			  .options = &options->packets,
			  .stream_id = layout->class.id },
	};
	output->packet_size = share < DEFAULT_PACKET_SIZE ? share : DEFAULT_PACKET_SIZE;
	output->encoder.packs_bit_fields = options->packets.is_ctf2;
	output->has_type2_headers = options->has_type2_headers;
	writer->outputs = arena_extend(&writer->event_ids.arena, writer->outputs,
				       writer->output_count, sizeof(void *));
	return writer->outputs[writer->output_count++] = output;
}

static const struct translation *classes_of(struct writer *writer,
					    const struct ctf_metadata *metadata)
{
	struct translation *classes =
		DICTIONARY_GET(&writer->translations, struct translation, KEY(metadata->streams));

	if (!classes->streams)
		*classes = translate_classes(&writer->event_ids.arena, metadata,
					     writer->options->packets.is_ctf2);
	if (classes->problem) {
		writer->problem = classes->problem;
		writer->error = EINVAL;
	}
	return classes;
}

static void init_input(struct writer *writer, struct input_stream *input,
		       const struct ctf_item *item)
{
	const struct ctf_metadata *metadata = item->trace->metadata;
	const struct translation *classes = classes_of(writer, metadata);
	const struct ctf_stream_plan *plan = item->stream->packet.plan;
	struct layout *layout = layout_make(&writer->event_ids.arena, item,
					    &classes->streams[plan - metadata->streams],
					    writer->options, writer->has_several_hosts);
	bool has_output;

	layout->class.id = declarations_add_stream(&writer->declarations, layout->class);
	/* With --merge each class has one stream, and both are numbered in the same order. */
	has_output = writer->options->merges && layout->class.id < writer->output_count;
	*input = (struct input_stream){ item->stream,
					plan,
					classes,
					layout,
					has_output ? writer->outputs[layout->class.id] :
						     add_output(writer, layout, item),
					UINT64_MAX };
}

static struct input_stream *input_of(struct writer *writer, const struct ctf_item *item)
{
	const struct ctf_stream_plan *plan = item->stream->packet.plan;
	struct input_stream *input = writer->last_input;

	if (!input || input->stream != item->stream || input->plan != plan) {
		input = writer->last_input = DICTIONARY_GET(&writer->inputs, struct input_stream,
							    KEY(item->stream), KEY(plan));
		if (!input->stream)
			init_input(writer, input, item);
	}
	if (input->packet_offset != item->stream->packet.offset)
		output_set_context(input->output,
				   layout_packet_context(input->layout, item, &writer->scratch));
	input->packet_offset = item->stream->packet.offset;
	return input;
}

static uint64_t time_of(const struct writer *writer, const struct ctf_item *item)
{
	__int128_t ns = item->time - (__int128_t)writer->options->first_second * CTF_NS_PER_SECOND;

	if (!convert_has_one_clock(writer->options))
		return item->cycles;
	return ns < 0 ? 0 : (uint64_t)ns;
}

static uint32_t id_of(struct writer *writer, const struct input_stream *input,
		      const struct ctf_item *event)
{
	void **slot = class_cache_slot(&writer->event_ids, event->trace, event->event);
	struct ctf_event_class class;

	if (!*slot) {
		class = input->classes->events[event->event->index].class;
		if (writer->options->imitates_lttng)
			class = lttng_rename(&writer->event_ids.arena, class);
		*slot = arena_copy(&writer->event_ids.arena,
				   &(uint32_t){ declare_event(writer, input->layout, class) },
				   sizeof(uint32_t));
	}
	return *(uint32_t *)*slot;
}

static struct ctf_encoder *start_event(struct writer *writer, const struct input_stream *input,
				       const struct ctf_item *event, uint32_t id, uint64_t ip)
{
	struct ctf_encoder *out = output_start_event(input->output, id, time_of(writer, event));

	layout_encode_event_context(input->layout, event, ip, out);
	return out;
}

static void add_extra_events(struct writer *writer, const struct input_stream *input,
			     const struct ctf_item *event)
{
	const struct lttng_extra_event *extras = writer->lttng.extras;
	size_t count = lttng_make_extra_events(&writer->lttng, event);

	for (size_t i = 0; i < count; i++) {
		uint32_t id = declare_event(writer, input->layout, *extras[i].class);
		struct ctf_encoder *out = start_event(writer, input, event, id, 0);

		if (extras[i].fields.size)
			ctf_encode_bytes(out, extras[i].fields.data, extras[i].fields.size);
	}
}

static void add_event(struct writer *writer, const struct input_stream *input,
		      const struct ctf_item *event)
{
	uint64_t ip = writer->options->imitates_lttng ? lttng_find_ip(&writer->lttng, event) : 0;
	struct ctf_encoder *out =
		start_event(writer, input, event, id_of(writer, input, event), ip);

	ctf_encode(out, &event->context);
	ctf_encode(out, &event->fields);
	if (writer->options->imitates_lttng)
		add_extra_events(writer, input, event);
}

/* The packet's context may be unusable, so only a stream that has an output can show it. */
static void add_damage(struct writer *writer, const struct ctf_item *fault)
{
	const struct ctf_stream_plan *plan = fault->stream ? fault->stream->packet.plan : NULL;
	struct input_stream *input =
		DICTIONARY_FIND(&writer->inputs, KEY(fault->stream), KEY(plan));

	if (input)
		output_add_loss(input->output, &(struct ctf_loss){ .packets = 1 }, 0);
}

void writer_add(struct writer *writer, const struct ctf_item *item)
{
	struct input_stream *input;

	if (item->kind == CTF_ITEM_FAULT) {
		add_damage(writer, item);
		return;
	}
	input = input_of(writer, item);
	if (item->kind == CTF_ITEM_EVENT)
		add_event(writer, input, item);
	else
		output_add_loss(input->output, &item->loss, time_of(writer, item));
	writer->error = writer->error ?: input->output->error;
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
	const struct ctf_clock_pairs *pairs = &writer->set->traces[0]->pairs;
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

/* CTF 2 allows any name, but only once. */
static void translate_env(struct writer *writer, struct env *env)
{
	struct arena *arena = &writer->event_ids.arena;
	struct field_names names = { .arena = arena };
	struct dictionary seen = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < env->count; i++) {
		struct ctf_env_entry entry = env->entries[i];
		size_t *place =
			dictionary_get(&seen, entry.name, strlen(entry.name), sizeof(*place));

		*place = *place ?: ++count;
		if (!writer->options->packets.is_ctf2)
			entry.name =
				field_name_spelling(arena, field_names_add(&names, entry.name, ""));
		env->entries[*place - 1] = entry;
	}
	env->count = count;
	dictionary_free(&seen);
}

static bool changes_version(const struct writer *writer)
{
	for (size_t i = 0; i < writer->set->count; i++) {
		const struct ctf_metadata *metadata = writer->set->traces[i]->metadata;

		if (metadata)
			return metadata->is_ctf2 != writer->options->packets.is_ctf2;
	}
	return false;
}

char *writer_finish(struct writer *writer)
{
	const struct convert_options *options = writer->options;
	struct env env = env_merge(&writer->event_ids.arena, writer->set, lttng_env,
				   options->imitates_lttng ? LTTNG_ENV_COUNT : 0);

	for (size_t i = 0; i < writer->output_count; i++) {
		int error = output_finish(writer->outputs[i]);

		writer->error = writer->error ?: error;
	}
	if (!writer->error && !convert_has_one_clock(options))
		writer->error = copy_clock_pairs(writer);
	if (writer->error)
		return xstrdup(writer->problem ?: strerror(writer->error));
	if (options->imitates_lttng)
		declare_for_lttng(writer);
	/* CTF 2 needs a class of streams even in a trace without any. */
	if (options->packets.is_ctf2 && !writer->declarations.stream_count) {
		const struct ctf_clock clock = { .name = CTF_CLOCK_NAME,
						 .frequency = CTF_NS_PER_SECOND };

		declarations_add_stream(&writer->declarations,
					(struct ctf_stream_class){ .clock = &clock });
	}
	if (changes_version(writer))
		translate_env(writer, &env);
	return declarations_store(&writer->declarations, writer->directory, env.entries, env.count,
				  options->packetizes_metadata);
}

void writer_free(struct writer *writer)
{
	dictionary_free(&writer->inputs);
	dictionary_free(&writer->translations);
	declarations_free(&writer->declarations);
	class_cache_free(&writer->event_ids);
	lttng_free(&writer->lttng);
	free(writer->scratch.buffer.data);
}
