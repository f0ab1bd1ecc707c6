/*
 * Builds packets (section 5) of events with type-1 headers (section 6.1.1). The types that declare
 * this layout in metadata are here too, so that the two cannot drift apart.
 */
#ifndef LTTCTF_CTF_PACKET_H
#define LTTCTF_CTF_PACKET_H

#include <string.h>

#include "tools/ctf/types.h"

/* The name that the trace's clock must have. */
#define CTF_CLOCK_NAME "monotonic"

#define CTF_THREAD_NAME_SIZE 16
#define CTF_COMPACT_IDS 31
#define CTF_COMPACT_TIME_BITS 27

/* Room to leave before a packet's events, for its header and context. */
#define CTF_PACKET_HEADROOM 128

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
};

extern const struct ctf_type ctf_packet_header_type;

struct ctf_stream_class ctf_packet_stream_class(bool counts_overwritten);

/* Writes the header and context just before the events, and returns where the packet starts. */
char *ctf_packet_seal(const struct ctf_packet_info *info, char *events, size_t events_size);

/* `elapsed` is the time since the previous event, or since the packet's beginning. */
static inline char *ctf_put_event_header(char *out, uint32_t id, uint64_t time, uint64_t elapsed)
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

#endif
