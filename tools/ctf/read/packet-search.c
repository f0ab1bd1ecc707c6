#include "tools/ctf/read/packet-search.h"

#include <endian.h>

#define BLOCK_BYTES (32 << 10)

bool ctf_packet_find(struct ctf_packet_reader *reader, uint64_t from, uint64_t before)
{
	const struct ctf_metadata *metadata = reader->trace->metadata;
	char block[BLOCK_BYTES + sizeof(uint32_t) - 1];
	uint32_t magic;

	if (metadata->magic_field != 0)
		return false;
	magic = ctf_is_big_endian(metadata->packet_header->compound.fields[0].type) ?
			htobe32(CTF_MAGIC) :
			htole32(CTF_MAGIC);
	for (; from < before; from += BLOCK_BYTES) {
		uint64_t left = reader->file.size - from;
		size_t size = left < sizeof(block) ? left : sizeof(block);

		if (!ctf_file_read(&reader->file, block, size, from))
			return false;
		for (char *at = block; (at = memmem(at, block + size - at, &magic, sizeof(magic)));
		     at++) {
			if (from + (at - block) >= before)
				return false;
			if (!ctf_packet_read(reader, from + (at - block)))
				return true;
		}
	}
	return false;
}

static bool has_full_times(const struct ctf_packet_reader *reader)
{
	const struct ctf_value *begin = ctf_packet_field(reader, CTF_TIME_BEGIN);
	const struct ctf_value *end = ctf_packet_field(reader, CTF_TIME_END);

	return begin && end && ctf_number_size(begin->type) == 64 &&
	       ctf_number_size(end->type) == 64;
}

int64_t ctf_packet_end_time(const struct ctf_packet_reader *reader)
{
	uint64_t end = ctf_packet_number(reader, CTF_TIME_END);

	if (!has_full_times(reader) || end < ctf_packet_number(reader, CTF_TIME_BEGIN))
		return INT64_MAX;
	return ctf_trace_time(reader->trace, reader->plan->class.clock, end, &(size_t){ 0 });
}

uint64_t ctf_packet_bisect(struct ctf_packet_reader *reader, int64_t time)
{
	const struct ctf_metadata *metadata = reader->trace->metadata;
	uint64_t high = reader->file.size;
	uint64_t low = 0;
	uint64_t largest_size;

	/* A UUID is needed, since an event's fields could hold the magic number by chance. */
	if (metadata->uuid_field < 0 || !metadata->has_uuid || !high ||
	    ctf_packet_read(reader, 0) || ctf_packet_end_time(reader) >= time)
		return 0;
	/* A search may read a whole packet, so the last few are cheaper to read in order. */
	for (largest_size = reader->size; (high - low) / 8 > largest_size;) {
		uint64_t middle = low + (high - low) / 2;
		bool is_found = ctf_packet_find(reader, middle, high);
		uint64_t found = reader->offset;

		if (is_found && reader->size > largest_size)
			largest_size = reader->size;
		/* If another packet follows it, it is real and not just data in an event. */
		if (is_found && ctf_packet_end_time(reader) < time &&
		    reader->size < reader->file.size - found &&
		    !ctf_packet_read(reader, found + reader->size))
			low = found;
		else
			high = middle;
	}
	return low;
}
