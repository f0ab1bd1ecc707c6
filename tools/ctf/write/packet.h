/*
 * Builds packets (section 5) of events with type-1 or type-2 headers (section 6.1). The types that
 * declare this layout in metadata are here too, so that the two cannot drift apart.
 */
#ifndef LTTCTF_CTF_WRITE_PACKET_H
#define LTTCTF_CTF_WRITE_PACKET_H

#include <string.h>

#include "tools/common/arena.h"
#include "tools/ctf/codec/codec.h"
#include "tools/ctf/model/types.h"

/* The clock of a stream class that names no other. */
#define CTF_CLOCK_NAME "monotonic"

#define CTF_THREAD_NAME_SIZE 16
#define CTF_COMPACT_IDS 31
#define CTF_COMPACT_TIME_BITS 27

/* Room to leave before a packet's events, for its header and context, plus `custom_size`. */
#define CTF_PACKET_HEADROOM 160

/* The size of the header and of the fields that start every context. */
#define CTF_PACKET_START_SIZE 80

#define CTF_TYPE2_COMPACT_IDS 65535

struct ctf_packet_info {
	const uint8_t *uuid;
	uint64_t stream_instance_id;
	uint64_t begin;
	uint64_t end;
	uint64_t sequence_number;
	/* These two count from the start of the stream. */
	uint64_t discarded;
	uint64_t overwritten;
	bool counts_overwritten;
	int32_t tid;
	char thread_name[CTF_THREAD_NAME_SIZE];
	bool records_cpu;
	int32_t cpu;
	const struct packet_options *options; /* may be NULL */
	uint32_t stream_id;
	unsigned int spare_bits; /* at the end of the events' last byte */
	/* If set, these encoded fields replace `tid` and `thread_name` in the context. */
	const char *custom_context;
	size_t custom_size;
};

extern const struct ctf_type ctf_packet_header_type;

/* Declares packets like this one. `custom_fields` is the type of `custom_context`, or NULL. */
struct ctf_stream_class ctf_packet_stream_class(struct arena *arena,
						const struct ctf_packet_info *info,
						const struct ctf_type *custom_fields,
						bool has_type2_headers);

/* The size of its header and context. */
size_t ctf_packet_head_size(const struct ctf_packet_info *info);

/* Writes the header and context just before the events, and returns where the packet starts. */
char *ctf_packet_put_head(const struct ctf_packet_info *info, char *events, size_t events_size);

/* Compresses, encrypts and checksums a whole packet. Returns NULL, or why it could not. */
const char *ctf_packet_wrap(const struct ctf_packet_info *info, struct ctf_bytes packet,
			    struct buffer *out);

/* `elapsed` is the time since the previous event, or since the packet's beginning. */
static inline char *ctf_put_type1_header(char *out, uint32_t id, uint64_t time, uint64_t elapsed)
{
	if (__builtin_expect(id < CTF_COMPACT_IDS && elapsed >> CTF_COMPACT_TIME_BITS == 0, 1)) {
		uint32_t compact = id | (uint32_t)time << (32 - CTF_COMPACT_TIME_BITS);

		return (char *)memcpy(out, &compact, sizeof(compact)) + sizeof(compact);
	}
	*out++ = CTF_COMPACT_IDS;
	memcpy(out, &id, sizeof(id));
	memcpy(out + sizeof(id), &time, sizeof(time));
	return out + sizeof(id) + sizeof(time);
}

static inline char *ctf_put_type2_header(char *out, uint32_t id, uint64_t time, uint64_t elapsed)
{
	bool is_compact = id < CTF_TYPE2_COMPACT_IDS && elapsed <= UINT32_MAX;
	uint16_t short_id = is_compact ? id : CTF_TYPE2_COMPACT_IDS;

	out = mempcpy(out, &short_id, sizeof(short_id));
	if (is_compact)
		return mempcpy(out, &time, sizeof(uint32_t));
	return mempcpy(mempcpy(out, &id, sizeof(id)), &time, sizeof(time));
}

#endif
