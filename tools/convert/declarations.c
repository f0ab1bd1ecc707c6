#include "tools/convert/declarations.h"

#include "tools/common/io.h"
#include "tools/ctf/read/metadata-file.h"
#include "tools/ctf/ctf2/print.h"
#include "tools/ctf/write/packet.h"

/* A block of TSDL, or a fragment of CTF 2. */
struct block {
	char *text;
	size_t size;
	FILE *out;
};

static FILE *open_block(struct block *block)
{
	return block->out = must_have(open_memstream(&block->text, &block->size));
}

static void close_block(struct block *block)
{
	if (fclose(block->out) != 0)
		must_have(NULL);
}

/* Frees the block. Returns the id of an equal one, or else gives it `next_id`. */
static uint32_t assign_id(struct declarations *declarations, struct block *block, uint32_t next_id)
{
	size_t known = declarations->ids.count;
	uint32_t *id;

	close_block(block);
	id = dictionary_get(&declarations->ids, block->text, block->size, sizeof(*id));
	if (declarations->ids.count > known)
		*id = next_id;
	free(block->text);
	return *id;
}

static void append(struct declarations *declarations, struct block *block)
{
	close_block(block);
	buffer_add(&declarations->text, block->text, block->size);
	free(block->text);
}

/* Adds a lower bound of the type's size as text, up to the limit. `type` may be NULL. */
static void add_text_size(const struct ctf_type *type, size_t *size)
{
	if (!type || *size > CTF_MAX_METADATA_BYTES)
		return;
	if (type->kind == CTF_ARRAY) {
		add_text_size(type->array.element, size);
	} else if (type->kind == CTF_INTEGER) {
		for (size_t i = 0; i < type->integer.flag_count; i++)
			*size += strlen(type->integer.flags[i].label) + strlen("[0,0]");
	} else if (type->kind == CTF_ENUM) {
		for (size_t i = 0; i < type->enumeration.count; i++)
			*size += strlen(type->enumeration.mappings[i].label) + strlen(" \"\" = 0");
	} else if (type->kind == CTF_STRUCT || type->kind == CTF_VARIANT) {
		for (size_t i = 0; i < type->compound.count; i++) {
			*size += strlen(type->compound.fields[i].name);
			add_text_size(type->compound.fields[i].type, size);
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
	add_text_size(one, &size);
	add_text_size(other, &size);
	declarations->is_too_large =
		size > CTF_MAX_METADATA_BYTES || declarations->text.size > CTF_MAX_METADATA_BYTES;
	return !declarations->is_too_large;
}

static void add_clock(struct declarations *declarations, const struct ctf_clock *clock)
{
	uint32_t id = declarations->stream_count;
	struct block block;

	ctf_printer_for(declarations->is_ctf2)->clock(open_block(&block), clock);
	if (assign_id(declarations, &block, id) != id)
		return;
	ctf_printer_for(declarations->is_ctf2)->clock(open_block(&block), clock);
	append(declarations, &block);
}

uint32_t declarations_add_stream(struct declarations *declarations, struct ctf_stream_class class)
{
	struct block block;

	if (!has_room_for(declarations, class.packet_context, class.event_context))
		return 0;
	class.id = 0;
	ctf_printer_for(declarations->is_ctf2)->stream(open_block(&block), &class);
	class.id = assign_id(declarations, &block, declarations->stream_count);
	if (class.id < declarations->stream_count)
		return class.id;
	add_clock(declarations, class.clock);
	declarations->event_counts = xgrow(declarations->event_counts, &declarations->capacity,
					   ++declarations->stream_count, sizeof(uint32_t));
	ctf_printer_for(declarations->is_ctf2)->stream(open_block(&block), &class);
	append(declarations, &block);
	return class.id;
}

uint32_t declarations_add_event(struct declarations *declarations, struct ctf_event_class class)
{
	struct block block;
	uint32_t *count;

	if (!has_room_for(declarations, class.context, class.fields))
		return 0;
	count = &declarations->event_counts[class.stream_id];
	class.id = 0;
	ctf_printer_for(declarations->is_ctf2)->event(open_block(&block), &class);
	class.id = assign_id(declarations, &block, *count);
	if (class.id < *count)
		return class.id;
	++*count;
	ctf_printer_for(declarations->is_ctf2)->event(open_block(&block), &class);
	append(declarations, &block);
	return class.id;
}

/* A copy that our own reader would refuse must be reported as a failure. */
static char *find_problem(const struct declarations *declarations, const struct block *block)
{
	struct ctf_parse_error error;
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
	struct block block;
	struct buffer packets = { 0 };
	struct ctf_bytes content;
	char *message;
	int result;

	ctf_printer_for(declarations->is_ctf2)
		->trace(open_block(&block), declarations->uuid, &ctf_packet_header_type, env,
			env_count);
	if (declarations->text.size)
		fwrite(declarations->text.data, 1, declarations->text.size, block.out);
	close_block(&block);
	content = (struct ctf_bytes){ block.text, block.size };
	if (is_packetized) {
		ctf_metadata_packetize(content, declarations->uuid, &packets);
		content = (struct ctf_bytes){ packets.data, packets.size };
	}
	message = find_problem(declarations, &block);
	result = message ? 0 : replace_file(directory, "metadata", content.data, content.size);
	free(packets.data);
	free(block.text);
	return result < 0 ? xstrdup(strerror(-result)) : message;
}

void declarations_free(struct declarations *declarations)
{
	dictionary_free(&declarations->ids);
	free(declarations->event_counts);
	free(declarations->text.data);
}
