#include "tools/ctf/read/packet-reader.h"

#include "tools/ctf/codec/codec.h"

#define FIRST_READ_BYTES 256
#define MAX_HEAD_VALUES 65536

void ctf_packet_reader_init(struct ctf_packet_reader *reader, const struct ctf_trace *trace,
			    const struct ctf_file *file)
{
	*reader = (struct ctf_packet_reader){ .trace = trace, .file = *file };
	reader->registers = xcalloc(trace->metadata->register_count, sizeof(*reader->registers));
}

void ctf_packet_reader_free(struct ctf_packet_reader *reader)
{
	ctf_file_close(&reader->file);
	free(reader->registers);
	free(reader->head.data);
	free(reader->pool.values);
}

static const char *check_header(struct ctf_packet_reader *reader, const struct ctf_value *header)
{
	const struct ctf_metadata *metadata = reader->trace->metadata;
	const struct ctf_value *magic =
		ctf_head_field(header, metadata->magic_field, CTF_ROLE_MAGIC);
	const struct ctf_value *uuid = ctf_head_field(header, metadata->uuid_field, CTF_ROLE_UUID);
	const struct ctf_value *id =
		ctf_head_field(header, metadata->stream_id_field, CTF_ROLE_STREAM_ID);
	const struct ctf_value *instance =
		ctf_head_field(header, metadata->instance_id_field, CTF_ROLE_INSTANCE_ID);

	if (magic && (uint32_t)magic->bits != CTF_MAGIC)
		return "its magic number is wrong";
	if (uuid && metadata->has_uuid &&
	    (uuid->count != CTF_UUID_SIZE ||
	     memcmp(uuid->bytes, metadata->uuid, CTF_UUID_SIZE) != 0))
		return "its UUID is not the metadata's";
	if (instance)
		reader->instance_id = instance->bits;
	reader->plan = id ? ctf_metadata_stream(metadata, id->bits) : metadata->streams;
	return reader->plan ? NULL : "the metadata does not declare its stream_id";
}

static enum ctf_decode_status decode_head(struct ctf_packet_reader *reader, const char **problem)
{
	struct ctf_cursor cursor = { .origin = (uintptr_t)reader->head.data,
				     .limit = (uint64_t)reader->head.size * 8,
				     .registers = reader->registers,
				     .allowance = MAX_HEAD_VALUES };
	struct ctf_value header;
	enum ctf_decode_status status;

	reader->pool.used = 0;
	status = ctf_decode(&reader->trace->metadata->packet_header_plan, &cursor, &reader->pool,
			    &header);
	*problem = status == CTF_DECODE_OK ? check_header(reader, &header) : NULL;
	if (status == CTF_DECODE_OK && !*problem)
		status = ctf_decode(&reader->plan->packet_context, &cursor, &reader->pool,
				    &reader->context);
	reader->head_bits = cursor.at;
	return status;
}

static const char *read_head(struct ctf_packet_reader *reader)
{
	uint64_t left = reader->file.size - reader->offset;

	for (size_t wanted = FIRST_READ_BYTES; wanted <= CTF_MAX_PACKET_HEAD_BYTES; wanted *= 4) {
		size_t size = wanted < left ? wanted : left;
		enum ctf_decode_status status;
		const char *problem;

		reader->head.size = 0;
		if (!ctf_file_read(&reader->file, buffer_reserve(&reader->head, size), size,
				   reader->offset))
			return strerror(reader->file.error);
		reader->head.size = size;
		do {
			status = decode_head(reader, &problem);
		} while (status == CTF_DECODE_AGAIN);
		if (status == CTF_DECODE_OK)
			return problem;
		if (status != CTF_DECODE_SHORT)
			return "its header or context has a bad variant tag or value, or too many values";
		if (size == left)
			return "the file ends inside its header";
	}
	return "its header and context are larger than the limit of 1 MiB";
}

/* Whether this packet's magic number is also at that offset. */
static bool has_magic_at(struct ctf_packet_reader *reader, uint64_t offset)
{
	uint32_t magic;

	return reader->trace->metadata->magic_field == 0 &&
	       offset + sizeof(magic) <= reader->file.size &&
	       ctf_file_read(&reader->file, &magic, sizeof(magic), offset) &&
	       memcmp(&magic, reader->head.data, sizeof(magic)) == 0;
}

const char *ctf_packet_read(struct ctf_packet_reader *reader, uint64_t offset)
{
	uint64_t bits = (reader->file.size - offset) * 8;
	const char *problem;

	reader->offset = offset;
	problem = read_head(reader);
	if (problem)
		return problem;
	if (ctf_packet_field(reader, CTF_PACKET_SIZE))
		bits = ctf_packet_number(reader, CTF_PACKET_SIZE);
	reader->content_bits = ctf_packet_field(reader, CTF_CONTENT_SIZE) ?
				       ctf_packet_number(reader, CTF_CONTENT_SIZE) :
				       bits;
	if (reader->content_bits > INT64_MAX || bits > INT64_MAX)
		return "its size is impossible";
	/* Without a packet_size there should be one packet, but some tracers write more. */
	if (!ctf_packet_field(reader, CTF_PACKET_SIZE) &&
	    (reader->content_bits > bits || reader->trace->metadata->is_ctf2 ||
	     has_magic_at(reader, offset + (reader->content_bits + 7) / 8)))
		bits = (reader->content_bits + 7) / 8 * 8;
	reader->size = bits / 8;
	if (!bits || bits % 8)
		return "its packet_size is not a whole number of bytes";
	if (reader->content_bits > bits)
		return "its content_size is larger than its packet_size";
	return reader->content_bits < reader->head_bits ? "its size is less than its own header's" :
							  NULL;
}

bool ctf_packet_is_wrapped(const struct ctf_packet_reader *reader)
{
	return ctf_packet_number(reader, CTF_COMPRESSION_SCHEME) ||
	       ctf_packet_number(reader, CTF_ENCRYPTION_SCHEME) ||
	       ctf_packet_number(reader, CTF_CHECKSUM_SCHEME);
}

/* Moves the checksum out of `head`, a copy of the packet's own. */
static void extract_checksum(const struct ctf_packet_reader *reader, char *head,
			     struct ctf_wrapping *wrapping)
{
	const struct ctf_value *field = ctf_packet_field(reader, CTF_CHECKSUM);
	size_t size = ctf_digest_size(wrapping->checksum_scheme);

	if (!field)
		return;
	if (field->type->kind == CTF_ARRAY) {
		wrapping->checksum_size = field->count < size ? field->count : size;
		memcpy(wrapping->checksum, field->bytes, wrapping->checksum_size);
		memset(head + (field->bytes - reader->head.data), 0, field->count);
		return;
	}
	wrapping->checksum_size = ctf_number_size(field->type) / 8;
	if (wrapping->checksum_size > size)
		wrapping->checksum_size = size;
	for (size_t i = 0; i < wrapping->checksum_size; i++)
		wrapping->checksum[i] = field->bits >> 8 * (wrapping->checksum_size - 1 - i);
	ctf_put_bits(head, field->count, ctf_number_size(field->type),
		     ctf_is_big_endian(field->type), 0);
}

const char *ctf_packet_unwrap(struct ctf_packet_reader *reader, struct buffer *out, uint64_t *bits)
{
	struct ctf_wrapping wrapping = {
		.compression = ctf_packet_number(reader, CTF_COMPRESSION_SCHEME),
		.encryption = ctf_packet_number(reader, CTF_ENCRYPTION_SCHEME),
		.checksum_scheme = ctf_packet_number(reader, CTF_CHECKSUM_SCHEME),
		.key = reader->trace->key,
	};
	bool is_changed = wrapping.compression || wrapping.encryption;
	bool size_is_known = !is_changed || ctf_packet_field(reader, CTF_PLAIN_SIZE);
	size_t head = (reader->head_bits + 7) / 8;
	uint64_t stored = (reader->content_bits + 7) / 8;
	const char *problem;
	char *packet;

	*bits = is_changed ? ctf_packet_number(reader, CTF_PLAIN_SIZE) : reader->content_bits;
	if (ctf_packet_is_truncated(reader))
		return "the file ends inside it";
	if (stored > CTF_MAX_WRAPPED_BYTES || *bits / 8 > CTF_MAX_WRAPPED_BYTES)
		return "it is larger than the limit of 256 MiB";
	if (size_is_known && *bits < reader->head_bits)
		return "its plain_size is less than its own header's";
	packet = xcalloc(stored + CTF_SLACK, 1);
	if (!ctf_file_read(&reader->file, packet, stored, reader->offset)) {
		free(packet);
		return strerror(reader->file.error);
	}
	out->size = 0;
	buffer_add(out, packet, head);
	extract_checksum(reader, packet, &wrapping);
	wrapping.head = (struct ctf_bytes){ packet, head };
	wrapping.limit = size_is_known ? (*bits + 7) / 8 - head : CTF_MAX_WRAPPED_BYTES;
	problem = ctf_unwrap(&wrapping, (struct ctf_bytes){ packet + head, stored - head }, out);
	free(packet);
	if (!size_is_known)
		*bits = (uint64_t)out->size * 8;
	if (!problem && out->size != (*bits + 7) / 8)
		return "its content is not of its plain_size";
	return problem;
}
