#include "tools/convert/declarations.h"

#include <search.h>

#include "tools/common/io.h"
#include "tools/ctf/read/metadata-file.h"
#include "tools/ctf/tsdl/print.h"
#include "tools/ctf/write/packet.h"

/* A block of TSDL. */
struct block {
	char *text;
	size_t size;
	FILE *out;
	uint32_t id;
};

static struct block *open_block(void)
{
	struct block *block = xcalloc(1, sizeof(*block));

	block->out = must_have(open_memstream(&block->text, &block->size));
	return block;
}

static void close_block(struct block *block)
{
	if (fclose(block->out) != 0)
		must_have(NULL);
}

static void free_block(void *block)
{
	free(((struct block *)block)->text);
	free(block);
}

static int compare_blocks(const void *one, const void *other)
{
	return strcmp(((const struct block *)one)->text, ((const struct block *)other)->text);
}

/* Takes the block. Returns the id of an equal one, or else gives it `next_id`. */
static uint32_t identify(struct declarations *declarations, struct block *block, uint32_t next_id)
{
	struct block *known;

	close_block(block);
	block->id = next_id;
	known = *(struct block **)must_have(tsearch(block, &declarations->known, compare_blocks));
	if (known != block)
		free_block(block);
	return known->id;
}

static void append(struct declarations *declarations, struct block *block)
{
	close_block(block);
	buffer_add(&declarations->text, block->text, block->size);
	free_block(block);
}

/* Adds less than the type takes as text, and stops beyond the limit. `type` may be NULL. */
static void measure(const struct ctf_type *type, size_t *size)
{
	if (!type || *size > CTF_MAX_METADATA_BYTES)
		return;
	if (type->kind == CTF_ARRAY) {
		measure(type->array.element, size);
	} else if (type->kind == CTF_ENUM) {
		for (size_t i = 0; i < type->enumeration.count; i++)
			*size += strlen(type->enumeration.mappings[i].label) + strlen(" \"\" = 0");
	} else if (type->kind == CTF_STRUCT || type->kind == CTF_VARIANT) {
		for (size_t i = 0; i < type->compound.count; i++) {
			*size += strlen(type->compound.fields[i].name);
			measure(type->compound.fields[i].type, size);
		}
	}
}

/* Named types are written out at each use, which can make gigabytes of a small text. */
static bool has_room_for(struct declarations *declarations, const struct ctf_type *one,
			 const struct ctf_type *other)
{
	size_t size = 0;

	if (declarations->is_too_large)
		return false;
	measure(one, &size);
	measure(other, &size);
	declarations->is_too_large =
		size > CTF_MAX_METADATA_BYTES || declarations->text.size > CTF_MAX_METADATA_BYTES;
	return !declarations->is_too_large;
}

static void add_clock(struct declarations *declarations, const struct ctf_clock *clock)
{
	struct block *block = open_block();
	uint32_t id = declarations->stream_count;

	tsdl_print_clock(block->out, clock);
	if (identify(declarations, block, id) != id)
		return;
	block = open_block();
	tsdl_print_clock(block->out, clock);
	append(declarations, block);
}

uint32_t declarations_add_stream(struct declarations *declarations, struct ctf_stream_class class)
{
	struct block *block;

	if (!has_room_for(declarations, class.packet_context, class.event_context))
		return 0;
	block = open_block();
	class.id = 0;
	tsdl_print_stream(block->out, &class);
	class.id = identify(declarations, block, declarations->stream_count);
	if (class.id < declarations->stream_count)
		return class.id;
	add_clock(declarations, class.clock);
	declarations->event_counts = xgrow(declarations->event_counts, &declarations->capacity,
					   ++declarations->stream_count, sizeof(uint32_t));
	block = open_block();
	tsdl_print_stream(block->out, &class);
	append(declarations, block);
	return class.id;
}

uint32_t declarations_add_event(struct declarations *declarations, struct ctf_event_class class)
{
	struct block *block;
	uint32_t *count;

	if (!has_room_for(declarations, class.context, class.fields))
		return 0;
	count = &declarations->event_counts[class.stream_id];
	block = open_block();
	class.id = 0;
	tsdl_print_event(block->out, &class);
	class.id = identify(declarations, block, *count);
	if (class.id < *count)
		return class.id;
	++*count;
	block = open_block();
	tsdl_print_event(block->out, &class);
	append(declarations, block);
	return class.id;
}

/* A trace that we could not read ourselves must not pass for a good copy. */
static char *find_objection(const struct declarations *declarations, const struct block *block)
{
	struct ctf_metadata_error error;
	char *message;

	if (declarations->is_too_large || block->size > CTF_MAX_METADATA_BYTES)
		return xstrdup("its metadata would be larger than the limit of 64 MiB");
	ctf_metadata_free(ctf_metadata_parse(block->text, block->size, &error));
	message = error.message ? xformat("its metadata would not be valid: %s", error.message) :
				  NULL;
	free(error.message);
	return message;
}

char *declarations_store(const struct declarations *declarations, int directory,
			 const struct ctf_env_entry *env, size_t env_count, bool is_packetized)
{
	struct block *block = open_block();
	struct buffer packets = { 0 };
	struct ctf_bytes content;
	char *message;
	int result;

	tsdl_print_trace(block->out, declarations->uuid, &ctf_packet_header_type);
	if (env_count)
		tsdl_print_env(block->out, env, env_count);
	if (declarations->text.size)
		fwrite(declarations->text.data, 1, declarations->text.size, block->out);
	close_block(block);
	content = (struct ctf_bytes){ block->text, block->size };
	if (is_packetized) {
		ctf_metadata_packetize(content, declarations->uuid, &packets);
		content = (struct ctf_bytes){ packets.data, packets.size };
	}
	message = find_objection(declarations, block);
	result = message ? 0 : replace_file(directory, "metadata", content.data, content.size);
	free(packets.data);
	free_block(block);
	return result < 0 ? xstrdup(strerror(-result)) : message;
}

void declarations_free(struct declarations *declarations)
{
	tdestroy(declarations->known, free_block);
	free(declarations->event_counts);
	free(declarations->text.data);
}
