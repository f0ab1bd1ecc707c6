#include "tools/ctf/write/packet.h"

#include "tools/common/alloc.h"

struct __attribute__((packed)) packet_start {
	uint32_t magic;
	uint8_t uuid[CTF_UUID_SIZE];
	uint32_t stream_id;
	uint64_t stream_instance_id;

	uint64_t timestamp_begin;
	uint64_t timestamp_end;
	uint64_t content_size;
	uint64_t packet_size;
	uint64_t packet_seq_num;
	uint64_t events_discarded;
};

#define THREAD_SIZE (sizeof(int32_t) + CTF_THREAD_NAME_SIZE)
#define SCHEMES_SIZE 3

_Static_assert(sizeof(struct packet_start) == CTF_PACKET_START_SIZE, "the start has changed");
_Static_assert(CTF_PACKET_START_SIZE + THREAD_SIZE + sizeof(int32_t) + 2 * sizeof(uint64_t) +
			       SCHEMES_SIZE + CTF_MAX_DIGEST_SIZE <=
		       CTF_PACKET_HEADROOM,
	       "the headroom is too small");

/* clang-format off */
#define INTEGER(alignment, ...) &(const struct ctf_type){ CTF_INTEGER, alignment, .integer = { __VA_ARGS__ } }
#define ARRAY(element, length) &(const struct ctf_type){ CTF_ARRAY, 8, .array = { element, length, NULL } }
#define STRUCT(alignment, fields) { CTF_STRUCT, alignment, .compound = { fields, ARRAY_SIZE(fields), NULL } }
#define UINT32 INTEGER(8, .size = 32)
#define UINT64 INTEGER(8, .size = 64)
#define WITH_ROLE(role, alignment, ...) &(const struct ctf_type){ CTF_INTEGER, alignment, .integer = { __VA_ARGS__ }, .roles = CTF_ROLE_##role }
#define TIME64(role) WITH_ROLE(role, 8, .size = 64, .clock = CTF_CLOCK_NAME)

static const struct ctf_field header_fields[] = {
	{ "magic", .type = WITH_ROLE(MAGIC, 8, .size = 32, .base = 16) },
	{ "uuid", .type = &(const struct ctf_type){ CTF_ARRAY, 8, .roles = CTF_ROLE_UUID,
		.array = { INTEGER(8, .size = 8), CTF_UUID_SIZE, NULL } } },
	{ "stream_id", .type = WITH_ROLE(STREAM_ID, 8, .size = 32) },
	{ "stream_instance_id", .type = WITH_ROLE(INSTANCE_ID, 8, .size = 64) },
};

static const struct ctf_field context_fields[] = {
	{ "timestamp_begin", .type = TIME64(TIME) },
	{ "timestamp_end", .type = TIME64(END_TIME) },
	{ "content_size", .type = WITH_ROLE(CONTENT_SIZE, 8, .size = 64) },
	{ "packet_size", .type = WITH_ROLE(PACKET_SIZE, 8, .size = 64) },
	{ "packet_seq_num", .type = WITH_ROLE(SEQUENCE_NUMBER, 8, .size = 64) },
	{ "events_discarded", .type = WITH_ROLE(DISCARDED, 8, .size = 64) },
};

static const struct ctf_field thread_fields[] = {
	{ "tid", .type = INTEGER(8, .size = 32, .is_signed = true) },
	{ "thread_name", .type = ARRAY(INTEGER(8, .size = 8, .is_text = true), CTF_THREAD_NAME_SIZE) },
};

static const struct ctf_field cpu_field = { "cpu_id", .type = UINT32 };
static const struct ctf_field overwritten_field = { "events_overwritten", .type = UINT64 };
static const struct ctf_field plain_size_field = { "plain_size", .type = UINT64 };

static const struct ctf_field scheme_fields[SCHEMES_SIZE] = {
	{ "compression_scheme", .type = INTEGER(8, .size = 8) },
	{ "encryption_scheme", .type = INTEGER(8, .size = 8) },
	{ "checksum_scheme", .type = INTEGER(8, .size = 8) },
};

static const struct ctf_field checksum_fields[] = {
	[CHECKSUM_MD5] = { "checksum", .type = ARRAY(INTEGER(8, .size = 8, .base = 16), 16) },
	[CHECKSUM_SHA1] = { "checksum", .type = ARRAY(INTEGER(8, .size = 8, .base = 16), 20) },
	[CHECKSUM_CRC32] = { "checksum", .type = &(const struct ctf_type){ CTF_INTEGER, 8,
		.integer = { .size = 32, .base = 16 }, .byte_order = CTF_BIG_ENDIAN } },
};

static const struct ctf_field extended_fields[] = {
	{ "id", .type = WITH_ROLE(EVENT_ID, 8, .size = 32) },
	{ "timestamp", .type = TIME64(TIME) },
};

/* The two types of event header differ only in these numbers. */
#define EVENT_HEADER(name, align, id_bits, time_bits, compact_ids) \
	static const struct ctf_mapping name##_forms[] = { \
		{ "compact", 0, (compact_ids) - 1 }, \
		{ "extended", compact_ids, compact_ids }, \
	}; \
	static const struct ctf_field name##_compact[] = { \
		{ "timestamp", .type = WITH_ROLE(TIME, align, .size = (time_bits), .clock = CTF_CLOCK_NAME) }, \
	}; \
	static const struct ctf_field name##_options[] = { \
		{ "compact", .type = &(const struct ctf_type)STRUCT(1, name##_compact) }, \
		{ "extended", .type = &(const struct ctf_type)STRUCT(1, extended_fields) }, \
	}; \
	static const struct ctf_field name##_fields[] = { \
		{ "id", .type = &(const struct ctf_type){ CTF_ENUM, align, .roles = CTF_ROLE_EVENT_ID, .enumeration = { \
			INTEGER(align, .size = (id_bits)), name##_forms, ARRAY_SIZE(name##_forms) } } }, \
		{ "v", .type = &(const struct ctf_type){ CTF_VARIANT, 1, .compound = { \
			name##_options, ARRAY_SIZE(name##_options), "id" } } }, \
	}; \
	static const struct ctf_type name = STRUCT(8, name##_fields)

EVENT_HEADER(type1_header, 1, 32 - CTF_COMPACT_TIME_BITS, CTF_COMPACT_TIME_BITS, CTF_COMPACT_IDS);
EVENT_HEADER(type2_header, 8, 16, 32, CTF_TYPE2_COMPACT_IDS);

const struct ctf_type ctf_packet_header_type = STRUCT(8, header_fields);
/* clang-format on */

static void add_fields(struct arena *arena, struct ctf_type *type, const struct ctf_field *more,
		       size_t count)
{
	for (size_t i = 0; i < count; i++)
		ctf_add_field(arena, type, &more[i]);
}

struct ctf_stream_class ctf_packet_stream_class(struct arena *arena,
						const struct ctf_packet_info *info,
						const struct ctf_type *custom_fields,
						bool has_type2_headers)
{
	struct ctf_type *context = arena_alloc(arena, sizeof(*context));

	*context = (struct ctf_type){ .kind = CTF_STRUCT, .align = 8 };
	add_fields(arena, context, context_fields, ARRAY_SIZE(context_fields));
	if (custom_fields)
		add_fields(arena, context, custom_fields->compound.fields,
			   custom_fields->compound.count);
	else
		add_fields(arena, context, thread_fields, ARRAY_SIZE(thread_fields));
	add_fields(arena, context, &cpu_field, info->records_cpu);
	add_fields(arena, context, &overwritten_field, info->counts_overwritten);
	if (packet_options_are_set(info->options)) {
		add_fields(arena, context, scheme_fields, ARRAY_SIZE(scheme_fields));
		add_fields(arena, context, &plain_size_field,
			   packet_options_change_content(info->options));
		add_fields(arena, context, &checksum_fields[info->options->checksum],
			   info->options->checksum != CHECKSUM_NONE);
	}
	return (struct ctf_stream_class){
		.id = info->stream_id,
		.packet_context = context,
		.event_header = has_type2_headers ? &type2_header : &type1_header,
	};
}

size_t ctf_packet_head_size(const struct ctf_packet_info *info)
{
	size_t size = sizeof(struct packet_start) +
		      (info->custom_context ? info->custom_size : THREAD_SIZE);

	if (info->records_cpu)
		size += sizeof(info->cpu);
	if (info->counts_overwritten)
		size += sizeof(uint64_t);
	if (packet_options_are_set(info->options))
		size += SCHEMES_SIZE + ctf_digest_size(info->options->checksum);
	return size + (packet_options_change_content(info->options) ? sizeof(uint64_t) : 0);
}

/* The checksum stays zero until the packet is wrapped. */
static void put_options(char *out, const struct packet_options *options, uint64_t plain_size)
{
	*out++ = (char)options->compression;
	*out++ = (char)options->encryption;
	*out++ = (char)options->checksum;
	if (packet_options_change_content(options))
		out = mempcpy(out, &plain_size, sizeof(plain_size));
	memset(out, 0, ctf_digest_size(options->checksum));
}

char *ctf_packet_put_head(const struct ctf_packet_info *info, char *events, size_t events_size)
{
	size_t head_size = ctf_packet_head_size(info);
	struct packet_start start = {
		.magic = CTF_MAGIC,
		.stream_id = info->stream_id,
		.stream_instance_id = info->stream_instance_id,
		.timestamp_begin = info->begin,
		.timestamp_end = info->end,
		.content_size =
			(head_size + events_size) * 8 - (events_size ? info->spare_bits : 0),
		.packet_size = (head_size + events_size) * 8,
		.packet_seq_num = info->sequence_number,
		.events_discarded = info->discarded,
	};
	char *out;

	memcpy(start.uuid, info->uuid, sizeof(start.uuid));
	out = mempcpy(events - head_size, &start, sizeof(start));
	if (info->custom_context) {
		out = mempcpy(out, info->custom_context, info->custom_size);
	} else {
		out = mempcpy(out, &info->tid, sizeof(info->tid));
		out = mempcpy(out, info->thread_name, sizeof(info->thread_name));
	}
	if (info->records_cpu)
		out = mempcpy(out, &info->cpu, sizeof(info->cpu));
	if (info->counts_overwritten)
		out = mempcpy(out, &info->overwritten, sizeof(info->overwritten));
	if (packet_options_are_set(info->options))
		put_options(out, info->options, start.content_size);
	return events - head_size;
}

const char *ctf_packet_wrap(const struct ctf_packet_info *info, struct ctf_bytes packet,
			    struct buffer *out)
{
	const struct packet_options *options = info->options;
	size_t head = ctf_packet_head_size(info);
	size_t nonce = options->encryption ? CTF_NONCE_SIZE : 0;
	size_t tag = options->encryption ? CTF_TAG_SIZE : 0;
	struct packet_start *start;
	const char *problem;

	buffer_add(out, packet.data, head);
	buffer_reserve(out, nonce);
	out->size += nonce;
	problem = ctf_compress(options->compression,
			       (struct ctf_bytes){ packet.data + head, packet.size - head }, out);
	buffer_reserve(out, tag);
	out->size += tag;
	start = (struct packet_start *)out->data;
	if (packet_options_change_content(options))
		start->content_size = start->packet_size = (uint64_t)out->size * 8;
	if (!problem && options->encryption)
		problem = ctf_encrypt(options->key, (struct ctf_bytes){ out->data, head },
				      (struct ctf_bytes){ out->data + head + nonce,
							  out->size - head - nonce - tag },
				      out->data + head);
	if (!problem && options->checksum)
		problem = ctf_digest(
			options->checksum, (struct ctf_bytes){ out->data + head, out->size - head },
			(uint8_t *)out->data + head - ctf_digest_size(options->checksum));
	return problem;
}
