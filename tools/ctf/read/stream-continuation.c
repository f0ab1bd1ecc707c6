#include "tools/ctf/read/stream-continuation.h"

struct ctf_opening {
	struct {
		uint8_t uuid[CTF_UUID_SIZE];
		uint64_t class_id;
		uint64_t instance_id;
	} stream;
	uint64_t sequence_number;
	const struct ctf_trace *trace;
	const struct ctf_file *file;
};

static int compare_openings(const void *one, const void *other)
{
	const struct ctf_opening *a = one;
	const struct ctf_opening *b = other;
	int order = memcmp(&a->stream, &b->stream, sizeof(a->stream));

	return order ?: ctf_compare(a->sequence_number, b->sequence_number);
}

static struct ctf_opening opening_of(const struct ctf_packet_reader *reader,
				     const struct ctf_file *file)
{
	struct ctf_opening opening = { { .class_id = reader->plan->class.id, reader->instance_id },
				       ctf_packet_number(reader, CTF_SEQUENCE_NUMBER),
				       reader->trace,
				       file };

	memcpy(opening.stream.uuid, reader->trace->metadata->uuid, CTF_UUID_SIZE);
	return opening;
}

static bool names_its_streams(const struct ctf_metadata *metadata)
{
	return metadata && metadata->has_uuid && metadata->instance_id_field >= 0;
}

static void list_openings(struct ctf_trace_set *set)
{
	set->openings = xcalloc(set->stream_count, sizeof(*set->openings));
	set->opening_count = 0;
	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_trace *trace = set->traces[i];

		for (size_t j = 0; names_its_streams(trace->metadata) && j < trace->file_count;
		     j++) {
			struct ctf_packet_reader reader;

			ctf_packet_reader_init(&reader, trace, &trace->files[j]);
			if (!ctf_packet_read(&reader, 0))
				set->openings[set->opening_count++] =
					opening_of(&reader, &trace->files[j]);
			ctf_packet_reader_free(&reader);
		}
	}
	qsort(set->openings, set->opening_count, sizeof(*set->openings), compare_openings);
}

static bool read_last_packet(struct ctf_packet_reader *reader)
{
	uint64_t last = 0;

	reader->file.may_stay_open = true;
	for (uint64_t offset = 0; offset < reader->file.size && !ctf_packet_read(reader, offset);
	     offset += reader->size)
		last = offset;
	return !ctf_packet_read(reader, last);
}

bool ctf_find_packet_before(const struct ctf_packet_reader *first, struct ctf_packet_reader *last)
{
	struct ctf_trace_set *set = first->trace->set;
	const struct ctf_opening wanted = opening_of(first, NULL);
	const struct ctf_opening *found;

	if (!set || !names_its_streams(first->trace->metadata))
		return false;
	if (!set->openings)
		list_openings(set);
	found = bsearch(&wanted, set->openings, set->opening_count, sizeof(wanted),
			compare_openings);
	if (!found || found-- == set->openings ||
	    memcmp(&found->stream, &wanted.stream, sizeof(wanted.stream)) != 0)
		return false;
	ctf_packet_reader_init(last, found->trace, found->file);
	/* Snapshots of one buffer may overlap. */
	if (read_last_packet(last) &&
	    ctf_packet_number(last, CTF_SEQUENCE_NUMBER) < wanted.sequence_number)
		return true;
	ctf_packet_reader_free(last);
	return false;
}
