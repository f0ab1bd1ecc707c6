#include "tools/ctf/packet.h"

#include "tools/common/alloc.h"

#define CTF_MAGIC 0xc1fc1fc1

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
	int32_t tid;
	char thread_name[CTF_THREAD_NAME_SIZE];
	uint64_t events_overwritten; /* last, since most streams leave it out */
};

_Static_assert(sizeof(struct packet_start) <= CTF_PACKET_HEADROOM, "the headroom is too small");

/* clang-format off */
#define INTEGER(alignment, ...) &(const struct ctf_type){ CTF_INTEGER, alignment, .integer = { __VA_ARGS__ } }
#define ARRAY(element, length) &(const struct ctf_type){ CTF_ARRAY, 8, .array = { element, length, NULL } }
#define STRUCT(alignment, fields) { CTF_STRUCT, alignment, .compound = { fields, ARRAY_SIZE(fields), NULL } }
#define UINT32 INTEGER(8, .size = 32)
#define UINT64 INTEGER(8, .size = 64)
#define TIME64 INTEGER(8, .size = 64, .clock = CTF_CLOCK_NAME)

static const struct ctf_field header_fields[] = {
	{ "magic", INTEGER(8, .size = 32, .base = 16) },
	{ "uuid", ARRAY(INTEGER(8, .size = 8), CTF_UUID_SIZE) },
	{ "stream_id", UINT32 },
	{ "stream_instance_id", UINT64 },
};

static const struct ctf_field context_fields[] = {
	{ "timestamp_begin", TIME64 },
	{ "timestamp_end", TIME64 },
	{ "content_size", UINT64 },
	{ "packet_size", UINT64 },
	{ "packet_seq_num", UINT64 },
	{ "events_discarded", UINT64 },
	{ "tid", INTEGER(8, .size = 32, .is_signed = true) },
	{ "thread_name", ARRAY(INTEGER(8, .size = 8, .is_text = true), CTF_THREAD_NAME_SIZE) },
	{ "events_overwritten", UINT64 },
};

static const struct ctf_field compact_fields[] = {
	{ "timestamp", INTEGER(1, .size = CTF_COMPACT_TIME_BITS, .clock = CTF_CLOCK_NAME) },
};

static const struct ctf_field extended_fields[] = {
	{ "id", UINT32 },
	{ "timestamp", TIME64 },
};

static const struct ctf_mapping header_forms[] = {
	{ "compact", 0, CTF_COMPACT_IDS - 1 },
	{ "extended", CTF_COMPACT_IDS, CTF_COMPACT_IDS },
};

static const struct ctf_field header_options[] = {
	{ "compact", &(const struct ctf_type)STRUCT(1, compact_fields) },
	{ "extended", &(const struct ctf_type)STRUCT(1, extended_fields) },
};

static const struct ctf_field event_header_fields[] = {
	{ "id", &(const struct ctf_type){ CTF_ENUM, 1, .enumeration = {
		INTEGER(1, .size = 32 - CTF_COMPACT_TIME_BITS), header_forms, ARRAY_SIZE(header_forms) } } },
	{ "v", &(const struct ctf_type){ CTF_VARIANT, 1, .compound = {
		header_options, ARRAY_SIZE(header_options), "id" } } },
};

const struct ctf_type ctf_packet_header_type = STRUCT(8, header_fields);
static const struct ctf_type event_header_type = STRUCT(8, event_header_fields);
static const struct ctf_type full_context_type = STRUCT(8, context_fields);
static const struct ctf_type short_context_type = {
	CTF_STRUCT, 8, .compound = { context_fields, ARRAY_SIZE(context_fields) - 1, NULL }
};
/* clang-format on */

struct ctf_stream_class ctf_packet_stream_class(bool counts_overwritten)
{
	return (struct ctf_stream_class){
		.packet_context = counts_overwritten ? &full_context_type : &short_context_type,
		.event_header = &event_header_type,
	};
}

char *ctf_packet_seal(const struct ctf_packet_info *info, char *events, size_t events_size)
{
	size_t start_size = info->counts_overwritten ?
				    sizeof(struct packet_start) :
				    offsetof(struct packet_start, events_overwritten);
	struct packet_start start = {
		.magic = CTF_MAGIC,
		.stream_instance_id = info->stream_instance_id,
		.timestamp_begin = info->begin,
		.timestamp_end = info->end,
		.content_size = (start_size + events_size) * 8,
		.packet_size = (start_size + events_size) * 8,
		.packet_seq_num = info->sequence_number,
		.events_discarded = info->discarded,
		.tid = info->tid,
		.events_overwritten = info->overwritten,
	};

	memcpy(start.uuid, info->uuid, sizeof(start.uuid));
	memcpy(start.thread_name, info->thread_name, sizeof(start.thread_name));
	return memcpy(events - start_size, &start, start_size);
}
